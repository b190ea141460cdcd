import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const read = (file: string) => parse(readFileSync(file, 'utf8'));

test.each(['fires', 'stays quiet'])('promtool has a case in which each alert %s', (outcome) => {
  const rules: any[] = read('examples/prometheus-alerts.yml').groups.flatMap((group: any) => group.rules);
  const checks: any[] = read('test/metrics/alert-cases.yml').tests.flatMap(
    (each: any) => each.alert_rule_test,
  );
  const covered = checks.filter((check) => 'exp_alerts' in check === (outcome === 'fires'));
  expect(new Set(covered.map((check) => check.alertname))).toEqual(new Set(rules.map((rule) => rule.alert)));
});
