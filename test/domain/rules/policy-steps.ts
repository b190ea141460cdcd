import { PolicyBody } from '../../../src/contract/index.js';
import { createEvent } from '../../../src/domain/index.js';
import { about, all, complete, control, type Options, rollback, running } from './specification.js';

/** By default it is named `guard`, and covers production. */
export const policy = ({ name = 'guard', ...fields }: Options) =>
  control(({ context, control }) =>
    createEvent(context, 'PolicySet', {
      name,
      revision: control.policies.revision + 1,
      ...PolicyBody.parse({ environment: 'production', ...fields }),
    }),
  );

export const removePolicy = (name = 'guard') =>
  control(({ context, control }) => {
    const revision = control.policies.revision + 1;
    return createEvent(context, 'PolicyRemoved', { name, revision, project: '*', environment: 'production' });
  });

const review =
  (type: string) =>
  (name: string, person: string | Options = 'bob') => {
    const caller = typeof person === 'string' ? { person } : person;
    return about(type, name, {}, { principal: `token-of-${caller.person}`, caller });
  };
export const approve = review('approve');
export const decline = review('decline');

export const startAs = (principal: string, teams?: string[]) =>
  about('start', undefined, { holder: 'worker' }, { principal, caller: { teams } });

/** Its id is `staged VERSION`. */
export const staged = (version: string | undefined, { outcome = 'succeeded', ...options }: Options = {}) => {
  const { as = `staged ${version}` } = options;
  return all(running(version, { environment: 'staging', as, ...options }), complete(outcome, as));
};

export const rolledBackInStaging = () =>
  all(
    rollback({ environment: 'staging', as: 'staging rollback' }),
    complete('succeeded', 'staging rollback'),
  );

export const deniedBy = (rule: string, detail: string | RegExp = '', name = 'guard') => ({
  code: 'policy_denied',
  denial: { policy: name, rule, detail: expect.stringMatching(detail) },
});

export const cancelledBy = (rule: string) => ({
  status: 'cancelled',
  denial: expect.objectContaining({ policy: 'guard', rule }),
  reason: expect.stringContaining(`"${rule}"`),
});
