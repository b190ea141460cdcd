import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 2000);
  };
  // A page without TLS has no clipboard, except on loopback.
  if (!isSecureContext) return null;
  return (
    <button type="button" onClick={() => void copy()}>
      {copied ? <Check /> : <Copy />} {copied ? 'Copied' : label}
    </button>
  );
}

/** A command for a terminal. */
export function Copyable({ text }: { text: string }): ReactNode {
  return (
    <div className="copyable">
      <pre>
        {text.split(/(?<= )/).map((word, index) => (
          <span key={index}>{word}</span>
        ))}
      </pre>
      <CopyButton text={text} />
    </div>
  );
}
