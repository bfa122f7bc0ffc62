openapi: 3.0.3
info: {title: Pets, version: 2020-01-01}
paths:
  /pets:
    get:
      operationId: listPets
      summary: List pets
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 0, exclusiveMinimum: true}, example: 5}
        - {name: tag, in: query, schema: &texts {type: array, items: {type: string}}}
        - {name: csv, in: query, explode: false, schema: *texts}
        - {name: pipe, in: query, style: pipeDelimited, explode: false, schema: *texts}
        - {name: space, in: query, style: spaceDelimited, explode: false, schema: *texts}
        - {name: deep, in: query, style: deepObject, explode: true, schema: {type: object, properties: {a: {type: string}, b: *texts}}}
        - {name: pair, in: query, explode: false, schema: {type: object, properties: {a: {type: string}}}}
        - {name: spread, in: query, schema: {type: object, properties: {x: {type: string}}}}
        - {name: where, in: query, content: {application/json: {schema: {type: object}}}}
        - {name: since, in: query, schema: {type: string, enum: [2020-01-01]}}
        - {name: tag, in: header, schema: {type: string}}
        - {name: X-Key, in: header, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string}}
      responses: &ok {200: {description: ok}}
    post:
      tags: [admin]
      parameters: [{name: dry, in: query, schema: {type: boolean}}]
      requestBody: &pet {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
      responses: *ok
  /pets/:
    get: &plain {responses: *ok}
  /pets/all:
    delete: {operationId: deleteAll, responses: *ok}
  /pets/get:
    get: *plain
  /pets/{name}:
    parameters: &name [{name: name, in: path, required: true, schema: {type: string}}]
    get: *plain
    delete: {<<: *plain, deprecated: true}
    put: {requestBody: *pet, responses: *ok}
  /pets/{name}.json: {parameters: *name, get: *plain}
  /pets/{name}:feed: {parameters: *name, post: *plain}
  /pets/{name}/photo:
    parameters: *name
    put: {requestBody: &bytes {content: {application/octet-stream: {schema: {type: string, format: binary}}}}, responses: *ok}
    post: {parameters: &v [{name: v, in: query, schema: {type: integer}}], requestBody: *bytes, responses: *ok}
    patch: {parameters: *v, requestBody: {content: {text/plain: {schema: {type: string}}}}, responses: *ok}
  /diff/{a}...{b}:
    get:
      parameters: [{name: a, in: path, required: true, schema: {type: string}}, {name: b, in: path, required: true, schema: {type: string}}]
      responses: *ok
  /styles/{a}/{b}:
    get:
      parameters:
        - {name: a, in: path, required: true, style: label, schema: *texts}
        - {name: b, in: path, required: true, style: matrix, explode: true, schema: *texts}
      responses: *ok
  /search:
    get: {parameters: [{name: q, in: query, required: true, schema: {type: string}}], responses: *ok}
  /tags:
    put: {requestBody: {content: {application/json: {schema: *texts}}}, responses: *ok}
    post:
      parameters: [{name: name, in: query, schema: {type: string}}]
      requestBody: *pet
      responses: *ok
  /forms:
    post:
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {type: object, properties: {a: {type: string}, b: *texts}}}}}
      responses: *ok
    put:
      requestBody:
        content:
          multipart/form-data:
            schema: {type: object, required: [file], properties: {file: {type: string, format: binary}, note: {type: string}, meta: {type: object}}}
      responses: *ok
components:
  schemas:
    Pet:
      type: object
      additionalProperties: false
      required: [id, name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string}
        chip: {type: integer, nullable: true}
        parent: {$ref: '#/components/schemas/Pet'}
