import { SlugAnswer } from '../commands.js';
import { Slug } from '../fields.js';
import { pageOf } from '../queries.js';
import { ReservedSlug, SlugsQuery } from '../slugs.js';
import { project, type Route } from './route.js';

const slug = { path: `${project.path}/slugs/:slug`, params: project.params.extend({ slug: Slug }) };

export const slugRoutes = {
  listSlugs: {
    method: 'GET',
    path: `${project.path}/slugs`,
    summary: "List a project's slugs by name",
    role: 'viewer',
    params: project.params,
    query: SlugsQuery,
    answer: pageOf(ReservedSlug),
  },
  reserveSlug: {
    method: 'PUT',
    ...slug,
    summary: 'Reserve a slug for a project',
    role: 'admin',
    answer: SlugAnswer,
  },
  releaseSlug: {
    method: 'DELETE',
    ...slug,
    summary: 'Release a slug that is not in use',
    role: 'admin',
    answer: SlugAnswer,
  },
} as const satisfies Record<string, Route>;
