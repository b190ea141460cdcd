import { Moon, Sun, SunMoon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Store, useStore } from '../live/store.js';

const KEY = 'shiplock.theme';
const THEMES = {
  system: { Icon: SunMoon, next: 'dark' },
  dark: { Icon: Moon, next: 'light' },
  light: { Icon: Sun, next: 'system' },
} as const;
type Theme = keyof typeof THEMES;

const theme = new Store<Theme>('system');

function choose(choice: Theme): void {
  localStorage.setItem(KEY, choice);
  document.documentElement.dataset.theme = choice;
  theme.set(choice);
}

const saved = localStorage.getItem(KEY);
if (saved === 'dark' || saved === 'light') choose(saved);

export function ThemeButton(): ReactNode {
  const current = useStore(theme);
  const { Icon, next } = THEMES[current];
  const label = `Theme: ${current}. Switch to ${next}`;
  return (
    <button className="quiet icon" aria-label={label} title={label} onClick={() => choose(next)}>
      <Icon />
    </button>
  );
}
