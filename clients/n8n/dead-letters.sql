-- One row for each failed execution. `report` is all that n8n's error trigger says about it.
CREATE TABLE webhook_dead_letters (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workflow text NOT NULL,
    execution_id text,
    report json NOT NULL,
    failed_at timestamptz NOT NULL DEFAULT now()
);
