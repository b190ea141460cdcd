// First, so that a page's own styles come after these.
import './styles/index.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { returnFromProvider } from './session/provider-sign-in.js';
import { redeemSignInLink } from './session/token.js';

addEventListener('hashchange', () => void redeemSignInLink());
await Promise.all([redeemSignInLink(), returnFromProvider()]);
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
