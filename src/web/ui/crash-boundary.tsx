import { Component, type ReactNode } from 'react';
import { Notice } from './notice.js';

/** Offers a reload in place of a blank page, as when an upgraded server sends what an open tab does not know. */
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
