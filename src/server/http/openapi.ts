import { createRequire } from 'node:module';
import { applyDecorators, type INestApplication } from '@nestjs/common';
import {
  ApiBearerAuth,
  ApiBody,
  ApiHeader,
  ApiOperation,
  ApiParam,
  ApiQuery,
  ApiResponse,
  DocumentBuilder,
  type OpenAPIObject,
  type SchemaObject,
  SwaggerModule,
} from '@nestjs/swagger';
import { z } from 'zod';
import { Problem, type Route } from '../../contract/index.js';

/** The named schemas that routes refer to, gathered as they are described. */
const components: Record<string, SchemaObject> = {};

function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): SchemaObject {
  const json = JSON.stringify(z.toJSONSchema(schema, { io, unrepresentable: 'any' }));
  const { $schema, $defs, ...own } = JSON.parse(
    json.replaceAll('#/$defs/', '#/components/schemas/'),
  ) as Record<string, object>;
  Object.assign(components, $defs);
  return own;
}

function fieldsOf(
  schema: z.ZodObject | undefined,
): { name: string; required: boolean; schema: SchemaObject }[] {
  const { properties = {}, required = [] } = schema ? jsonSchema(schema, 'input') : {};
  return Object.entries(properties).map(([name, field]) => ({
    name,
    required: required.includes(name),
    schema: field as SchemaObject,
  }));
}

/** The OpenAPI description of a route, from its schemas. */
export function describeRoute(operationId: string, route: Route): MethodDecorator {
  const content = { [route.streams ?? 'application/json']: { schema: jsonSchema(route.answer, 'output') } };
  const keyDescription = 'Makes a retry safe: a repeat gets the same deployment and claim token.';
  return applyDecorators(
    ApiOperation({ operationId, summary: route.summary, description: `Needs the role \`${route.role}\`.` }),
    ApiBearerAuth(),
    ...fieldsOf(route.params).map((field) => ApiParam(field)),
    ...fieldsOf(route.query).map((field) => ApiQuery(field)),
    ...(route.keyed
      ? [ApiHeader({ name: 'Idempotency-Key', required: false, description: keyDescription })]
      : []),
    ...(route.body
      ? [ApiBody({ schema: jsonSchema(route.body, 'input'), required: !route.body.safeParse({}).success })]
      : []),
    ...(route.statuses ?? [200]).map((status) => ApiResponse({ status, content })),
    ApiResponse({
      status: 'default',
      description: 'A problem.',
      content: { 'application/problem+json': { schema: jsonSchema(Problem, 'output') } },
    }),
  );
}

export function serveOpenApi(app: INestApplication): void {
  const { version, description } = createRequire(import.meta.url)('shiplock/package.json') as Record<
    string,
    string
  >;
  const createDocument = (): OpenAPIObject => {
    const builder = new DocumentBuilder()
      .setOpenAPIVersion('3.1.0')
      .setTitle('Shiplock')
      .setDescription(description ?? '')
      .setVersion(version ?? '');
    const document = SwaggerModule.createDocument(
      app,
      builder.addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'opaque' }).build(),
    );
    return { ...document, components: { ...document.components, schemas: components } };
  };
  SwaggerModule.setup('docs', app, createDocument, {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Shiplock API',
    // The default validator is a service on another host.
    swaggerOptions: { validatorUrl: null },
  });
}
