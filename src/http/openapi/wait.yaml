components:
  responses:
    Problem:
      content:
        application/problem+json:
          schema:
            # The 412 of a wait that ran out also says at which point of the log it last looked.
            properties:
              reached: {type: boolean}
              at: {$ref: "#/components/schemas/Time"}
              seq: {type: integer}
