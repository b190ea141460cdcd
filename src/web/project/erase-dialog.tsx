import { type ReactNode, useState } from 'react';
import { describeErasure, ERASURE_WARNING } from '../../wording/erasure.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import type { Params } from '../ui/address.js';
import { Field, ReasonField } from '../ui/form.js';
import { Notice } from '../ui/notice.js';

export function EraseDialog({ project, onClose }: { project: string; onClose: () => void }): ReactNode {
  const { api } = useSession();
  const [typed, setTyped] = useState('');
  const erase = async ({ reason = '' }: Params): Promise<ActionResult> => ({
    report: describeErasure(await api.eraseProject(project, { reason })).join(' '),
  });
  return (
    <ActionDialog
      title={`Erase ${project}`}
      verb="Erase the project"
      risky
      disabled={typed.trim() !== project}
      act={erase}
      onClose={onClose}
    >
      <Notice tone="danger">{ERASURE_WARNING}</Notice>
      <ReasonField />
      <Field label="Type the project's name">
        <input
          name="name"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          autoComplete="off"
        />
      </Field>
    </ActionDialog>
  );
}
