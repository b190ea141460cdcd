import type { Claim } from '../../client/index.js';
import { type ConnectOptions, type Credentials, guardCredentials } from '../connect.js';
import { Guard, machineTime } from './guard.js';
import { newTreeId } from './marks.js';

const KILLED = 'Shiplock was killed while it waited.';

/** Takes a request out of the queue if its shiplock is killed. It would otherwise get the claim, and keep it for a lease. */
export class WaiterGuard {
  /** There is no command yet, so no process has this tree's marks. */
  private readonly tree = { id: newTreeId() };
  private guard: Guard | undefined;
  private dismissed = false;
  /** With the token that made the request, which can end it even after it has expired. */
  private server: Credentials<string> | undefined;

  constructor(private readonly options: ConnectOptions) {}

  onUpdate({ deployment: { project, id, status }, claimToken, stopBy }: Claim): void {
    if (this.dismissed || status !== 'queued') return;
    (this.guard ??= new Guard(this.tree.id)).brief({
      tree: this.tree,
      stopBy: machineTime(stopBy),
      report: {
        server: (this.server ??= guardCredentials(this.options)),
        deployment: { project, id },
        body: { claimToken, outcome: 'cancelled', error: KILLED },
      },
    });
  }

  dismiss(): void {
    this.dismissed = true;
    this.guard?.dismiss();
  }
}
