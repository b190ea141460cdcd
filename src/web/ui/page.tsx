import { type ReactNode, useEffect, useId } from 'react';

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · Shiplock`), [title]);
}

export function PageHeader({
  title,
  about,
  children,
}: {
  title: string;
  about?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  useTitle(title);
  return (
    <header className="page-header">
      <div>
        <h1>{title}</h1>
        {about && <p className="muted">{about}</p>}
      </div>
      <div className="actions">{children}</div>
    </header>
  );
}

interface CardProps {
  readonly title: ReactNode;
  /** Beside the title. */
  readonly aside?: ReactNode;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

export function Card({ title, aside, actions, children }: CardProps): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
