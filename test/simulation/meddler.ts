import { Recorder } from './recorder.js';

/** Interferes with recent deployments, and comes back with tokens that are wrong or of claims that have ended. */
export class Meddler extends Recorder {
  /** The latest answers that came with a claim token. */
  protected readonly claims: any[] = [];

  protected async meddle() {
    const { random } = this;
    const [claim, other] = [random.pick(this.claims), random.pick(this.claims)];
    if (!claim) return;
    const { project, id } = claim.deployment;
    const impostor = { ...claim, claimToken: other === claim ? 'slc_wrong' : other.claimToken };
    const slug = { project, slug: `link-${random.whole(0, 3)}` };
    await random.pick<() => Promise<unknown>>([
      () => this.heartbeat(impostor),
      () => this.complete(impostor, 'succeeded'),
      () => this.heartbeat(claim),
      async () => {
        const seen = await this.send({ route: 'getDeployment', params: { project, id } });
        if (seen?.body.deployment?.endedAt) await this.complete(claim, random.pick(['succeeded', 'failed']));
      },
      () => this.intervene(random.chance(0.3) ? 'forceRelease' : 'cancel', { project, id }),
      () => this.send({ route: random.pick(['reserveSlug', 'releaseSlug'] as const), params: slug }),
      () => this.freezeOrLift(project),
    ])();
  }

  private freezeOrLift(project: string) {
    const { random } = this;
    const freeze = { params: { name: 'release' }, as: random.sometimes(0.3, 'ci' as const) };
    const body = { reason: 'release day', project, allowRollbacks: random.chance(0.5) };
    return this.send(
      random.chance(0.15) ? { ...freeze, route: 'setFreeze', body } : { ...freeze, route: 'liftFreeze' },
    );
  }
}
