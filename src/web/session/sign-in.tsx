import { type ReactNode, useEffect, useState } from 'react';
import { messageOf } from '../../client/errors.js';
import { Shiplock, type SignInOptions } from '../../client/index.js';
import { useStore } from '../live/store.js';
import logo from '../logo.svg';
import { Field, onSubmit } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { useTitle } from '../ui/page.js';
import { goToProvider, wasRefused } from './provider-sign-in.js';
import { signIn, signInNotice } from './token.js';

const RETRY_MS = 3000;

/** Undefined until the server has answered. Pasting a token does not wait for that. */
function useSignInOptions(): SignInOptions | undefined {
  const [options, setOptions] = useState<SignInOptions>();
  useEffect(() => {
    if (options) return;
    const read = (): void =>
      void fetch('/auth/providers')
        .then(async (response) => response.ok && setOptions((await response.json()) as SignInOptions))
        .catch(() => {});
    read();
    const timer = setInterval(read, RETRY_MS);
    return () => clearInterval(timer);
  }, [options]);
  return options;
}

export function SignIn(): ReactNode {
  useTitle('Sign in');
  const notice = useStore(signInNotice);
  const options = useSignInOptions();
  const [isBusy, setIsBusy] = useState(false);
  const hasProviders = Boolean(options?.providers.length);

  const attempt = (step: Promise<void>): void => {
    setIsBusy(true);
    void step.catch((error: unknown) => signInNotice.set(messageOf(error))).finally(() => setIsBusy(false));
  };
  const check = async (token = ''): Promise<void> => {
    await new Shiplock({ url: location.origin, token, retryMs: 0 }).whoami();
    signIn(token);
  };

  return (
    <main className="gate">
      <form className="card padded stack" onSubmit={onSubmit(({ token }) => attempt(check(token)))}>
        <img src={logo} alt="" width={40} height={40} />
        <div>
          <h1>Sign in to Shiplock</h1>
          <p className="muted">One deploy at a time.</p>
        </div>
        {notice && <Notice tone="danger">{notice}</Notice>}
        {options && hasProviders && (
          <>
            <Providers {...options} isBusy={isBusy} onChoose={(name) => attempt(goToProvider(name))} />
            <p className="divider muted small">or</p>
          </>
        )}
        <Field label="API token">
          <input name="token" type="password" autoComplete="current-password" required autoFocus />
        </Field>
        <button className={hasProviders ? undefined : 'primary'} disabled={isBusy}>
          Sign in
        </button>
        {!hasProviders && (
          <p className="muted small">
            The server says where its admin token is as it starts. Make others with{' '}
            <code>shiplock token create</code>.
          </p>
        )}
      </form>
    </main>
  );
}

interface ProvidersProps extends SignInOptions {
  readonly isBusy: boolean;
  readonly onChoose: (provider: string) => void;
}

function Providers({ providers, publicUrl, isBusy, onChoose }: ProvidersProps): ReactNode {
  const verb = useStore(wasRefused) ? 'Use another account at' : 'Sign in with';
  const { origin, host } = new URL(publicUrl ?? location.origin);
  // The provider sends people back to the public address, which could not see a sign-in that began at another.
  if (origin !== location.origin)
    return (
      <a className="button primary" href={origin + location.pathname + location.search}>
        Sign in at {host}
      </a>
    );
  return providers.map((name) => (
    <button key={name} type="button" className="primary" disabled={isBusy} onClick={() => onChoose(name)}>
      {verb} {name}
    </button>
  ));
}
