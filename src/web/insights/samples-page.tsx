import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Measure, Sample } from '../../client/index.js';
import { duration } from '../../wording/index.js';
import { MEASURE_NAMES, sampleRequester } from '../../wording/stats.js';
import { useSession } from '../session/session.js';
import { address, deploymentAddress, useParams } from '../ui/address.js';
import { Pending, QuarantineNotice } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Pager, Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { subject } from '../ui/words.js';

/** The deployments or rejected requests behind one number of the Insights page. */
export function SamplesPage(): ReactNode {
  const { api } = useSession();
  const { measure = 'succeeded', project, environment, since, until, cursor } = useParams();
  const query = { measure: measure.split(',') as Measure[], project, environment, since, until, cursor };
  const samples = useQuery({
    queryKey: ['samples', query],
    queryFn: ({ signal }) => api.listSamples(query, { signal }),
  });
  const about = samples.data && (
    <>
      {query.measure.map((each) => MEASURE_NAMES[each]).join(', ')}: <bdi>{project ?? 'all projects'}</bdi> in{' '}
      <bdi>{environment ?? 'all environments'}</bdi>
      {since && until && (
        <>
          , from <Time at={since} to="minute" /> to <Time at={until} to="minute" />
        </>
      )}
      .
    </>
  );
  return (
    <>
      <PageHeader title="Behind the figure" about={about}>
        <Link className="button" href={address('/insights', { project, environment, since, until })}>
          Insights for this period
        </Link>
      </PageHeader>
      <Pending query={samples} />
      <QuarantineNotice projects={samples.data?.quarantined} />
      {samples.data && (
        <div className="card">
          {samples.data.items.length === 0 ? (
            <p className="blank">None in this period.</p>
          ) : (
            <Table name="samples" columns={['Deployment', 'What', 'Took', 'Where', 'By', 'When']}>
              {samples.data.items.map((sample) => (
                <Row
                  key={`${sample.deployment?.id ?? sample.rejection?.id} ${sample.measure}`}
                  sample={sample}
                />
              ))}
            </Table>
          )}
          <Pager next={samples.data.next} />
        </div>
      )}
    </>
  );
}

function Row({ sample }: { sample: Sample }): ReactNode {
  const { measure, at, ms, project, environment, deployment, rejection } = sample;
  return (
    <tr>
      <td>
        {deployment && (
          <Link className="version" href={deploymentAddress(project, deployment.id)}>
            {subject(deployment)}
          </Link>
        )}
        {rejection && (
          <Link href={address('/audit', { requestId: rejection.requestId, explain: rejection.requestId })}>
            Rejected request
          </Link>
        )}
      </td>
      <td>{MEASURE_NAMES[measure]}</td>
      <td>{ms !== null && duration(ms)}</td>
      <td>
        <bdi>{project}</bdi> <bdi className="muted">{environment}</bdi>
      </td>
      <td className="muted">{sampleRequester(sample)}</td>
      <td className="muted">
        <Time at={at} />
      </td>
    </tr>
  );
}
