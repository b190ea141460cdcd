import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { redeemSignInLink } from './session/token.js';
import './styles/index.css';

addEventListener('hashchange', () => void redeemSignInLink());
await redeemSignInLink();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
