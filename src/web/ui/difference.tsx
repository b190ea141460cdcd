import type { ReactNode } from 'react';
import { stringify } from 'safe-stable-stringify';

type Fields = Readonly<Record<string, unknown>>;

/** As JSON, so that no two different values look the same. */
function textsOf(fields: Fields): Map<string, string | undefined> {
  return new Map(Object.entries(fields).map(([name, value]) => [name, stringify(value ?? undefined)]));
}

interface Props {
  readonly label: string;
  readonly headings: readonly [before: string, after: string];
  readonly before: Fields;
  readonly after: Fields;
}

/** Two sets of fields side by side, with those that differ marked. */
export function Difference({ label, headings, before, after }: Props): ReactNode {
  const [old, fresh] = [textsOf(before), textsOf(after)];
  const names = [...new Set([...fresh.keys(), ...old.keys()])].filter(
    (name) => old.get(name) ?? fresh.get(name),
  );
  return (
    <table className="difference" aria-label={label}>
      <thead>
        <tr>
          {['Field', ...headings].map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {names.map((name) => {
          const [was, is] = [old.get(name), fresh.get(name)];
          return (
            <tr key={name}>
              <th scope="row">
                <bdi>{name}</bdi>
              </th>
              {was === is ? (
                <td colSpan={2} className="muted">
                  <code>{is}</code> (unchanged)
                </td>
              ) : (
                <>
                  <td>{was ? <del className="danger">{was}</del> : <span className="muted">none</span>}</td>
                  <td>{is ? <ins className="ok">{is}</ins> : <span className="muted">none</span>}</td>
                </>
              )}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
