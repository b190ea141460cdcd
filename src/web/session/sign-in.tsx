import { type ReactNode, useState } from 'react';
import { messageOf } from '../../client/errors.js';
import { Shiplock } from '../../client/index.js';
import { useStore } from '../live/store.js';
import logo from '../logo.svg';
import { Field, onSubmit } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { useTitle } from '../ui/page.js';
import { signIn, signInNotice } from './token.js';

export function SignIn(): ReactNode {
  useTitle('Sign in');
  const notice = useStore(signInNotice);
  const [checking, setChecking] = useState(false);

  const check = async (token = ''): Promise<void> => {
    setChecking(true);
    try {
      await new Shiplock({ url: location.origin, token, retryMs: 0 }).whoami();
      signIn(token);
    } catch (error) {
      signInNotice.set(messageOf(error));
    }
    setChecking(false);
  };

  return (
    <main className="gate">
      <form className="card padded stack" onSubmit={onSubmit(({ token }) => void check(token))}>
        <img src={logo} alt="" width={40} height={40} />
        <div>
          <h1>Sign in to Shiplock</h1>
          <p className="muted">One deploy at a time.</p>
        </div>
        {notice && <Notice tone="danger">{notice}</Notice>}
        <Field label="API token">
          <input name="token" type="password" autoComplete="current-password" required autoFocus />
        </Field>
        <button className="primary" disabled={checking}>
          Sign in
        </button>
        <p className="muted small">
          The server says where its admin token is as it starts. Make others with{' '}
          <code>shiplock token create</code>.
        </p>
      </form>
    </main>
  );
}
