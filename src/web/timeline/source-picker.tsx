import { FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { address, type Params } from '../ui/address.js';
import { Field, onSubmit, TimeField, withInstants } from '../ui/form.js';
import { Card } from '../ui/page.js';
import { BUNDLED } from './sources.js';

function openWindow(fields: Params): void {
  navigate(address('/timeline', withInstants(fields)));
}

export function SourcePicker({ onFile }: { onFile: (file: File | undefined) => void }): ReactNode {
  return (
    <div className="sources">
      <Card title="A project's history">
        <form className="padded stack" onSubmit={onSubmit(openWindow)}>
          <Field label="Project">
            <input name="project" required autoCapitalize="off" />
          </Field>
          <TimeField label="From (default, 24 hours earlier)" name="since" />
          <TimeField label="Until (default, now)" name="until" />
          <button className="primary">Open</button>
        </form>
      </Card>
      <Card title="A file">
        <label className="drop">
          <FileUp />
          <strong>Drop a file here, or choose one</strong>
          <span className="muted">
            From <code>shiplock export</code>, or a deploy log from GitHub, GitLab, Helm, psql or a
            spreadsheet. It does not leave this browser.
          </span>
          <input type="file" className="unseen" onChange={(event) => onFile(event.target.files?.[0])} />
        </label>
      </Card>
      <Card title="An example">
        <ul className="examples">
          {BUNDLED.map(({ name, title }) => (
            <li key={name}>
              <Link href={address('/timeline', { example: name })}>{title}</Link>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}
