import { Component, type ReactNode } from 'react';
import { Notice } from './notice.js';

/** The usual cause is an upgrade of the server, which takes away the files that an open tab has yet to load. */
export class CrashBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <main className="gate">
        <Notice tone="danger" action={<button onClick={() => location.reload()}>Reload</button>}>
          This page cannot be shown: {this.state.error.message}
        </Notice>
      </main>
    );
  }
}
