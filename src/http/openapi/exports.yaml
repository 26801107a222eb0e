paths:
  /v1/export:
    get:
      operationId: export
      x-role: export
      summary: Stream the log
      parameters:
        - {name: format, in: query, schema: {enum: [jsonl]}}
        - {name: after, in: query, description: Only events after this seq., schema: {type: integer, minimum: 0}}
        - {name: type, in: query, description: "Types, with commas between them. `action.*` is a whole family.", schema: {type: string}}
        - {name: cluster, in: query, description: "`namespace/name`.", schema: {type: string}}
        - {$ref: "#/components/parameters/pool"}
        - {$ref: "#/components/parameters/from"}
        - {$ref: "#/components/parameters/to"}
      responses:
        "200": {description: One event a line, content: {application/x-ndjson: {}}}
        default: {$ref: "#/components/responses/Problem"}
