-- Users, what they belong to, and how they prove who they are.

CREATE TABLE users (
    id              uuid PRIMARY KEY,
    email           text NOT NULL,
    -- Whether mail or an operator has shown the address to be theirs. Otherwise it is only a name, which others may
    -- have too, and the password tells them apart.
    is_proven       boolean NOT NULL,
    password_hash   text NOT NULL,
    is_operator     boolean NOT NULL DEFAULT false,
    -- The TOTP secret. It counts from when a code has confirmed it.
    sealed          bytea,
    -- The last time step whose code was accepted, so that no code works twice. Null while TOTP is off.
    totp_step       bigint,
    recovery_hashes bytea[] NOT NULL DEFAULT '{}',
    created_at      timestamptz NOT NULL,
    CONSTRAINT users_with_totp_have_its_secret CHECK (totp_step IS NULL OR sealed IS NOT NULL),
    CONSTRAINT operators_have_proven_their_address CHECK (is_proven OR NOT is_operator),
    -- Also for signing in.
    CONSTRAINT namesakes_differ_in_their_password UNIQUE (email, password_hash)
);

CREATE UNIQUE INDEX an_address_has_one_owner ON users (email) WHERE is_proven;

CREATE TABLE members (
    account_id uuid NOT NULL REFERENCES accounts,
    user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    role       text NOT NULL CONSTRAINT members_have_a_role CHECK (role IN ('admin', 'developer', 'viewer')),
    created_at timestamptz NOT NULL,
    PRIMARY KEY (account_id, user_id)
);

-- For a user's accounts.
CREATE INDEX members_by_user ON members (user_id);

CREATE TABLE sessions (
    id           uuid PRIMARY KEY,
    user_id      uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    -- Counts the refreshes. Only the refresh token that names this number works.
    generation   integer NOT NULL DEFAULT 0,
    address      text,
    user_agent   text,
    created_at   timestamptz NOT NULL,
    refreshed_at timestamptz NOT NULL,
    expires_at   timestamptz NOT NULL
);

-- For a user's list, and for signing a user out everywhere.
CREATE INDEX sessions_by_user ON sessions (user_id, id);

-- Single-use links. Each row is deleted by its use.
CREATE TABLE links (
    id           uuid PRIMARY KEY,
    token_hash   bytea NOT NULL UNIQUE,
    purpose      text NOT NULL,
    email        text,
    -- It was mailed, or shown only to an operator.
    proves_email boolean NOT NULL,
    -- Whose password it resets.
    user_id      uuid REFERENCES users ON DELETE CASCADE,
    account_id   uuid REFERENCES accounts,
    role         text,
    account_name text,
    -- The key or user that made it. It lapses when they lose the right to.
    created_by   uuid,
    created_at   timestamptz NOT NULL,
    expires_at   timestamptz NOT NULL,
    CONSTRAINT links_hold_what_their_purpose_needs CHECK (CASE purpose
        WHEN 'first_operator' THEN true
        WHEN 'operator' THEN email IS NOT NULL
        WHEN 'password_reset' THEN email IS NOT NULL AND user_id IS NOT NULL
        WHEN 'invitation' THEN email IS NOT NULL AND account_id IS NOT NULL AND role IS NOT NULL
        WHEN 'signup' THEN email IS NOT NULL AND account_name IS NOT NULL
        ELSE false
    END)
);

-- For an account's invitations.
CREATE INDEX links_by_account ON links (account_id, id) WHERE account_id IS NOT NULL;

-- Counts failed sign-ins and requests for links, by address and by email address, for all nodes.
CREATE TABLE throttles (
    key_hash   bytea PRIMARY KEY,
    count      integer NOT NULL,
    expires_at timestamptz NOT NULL
);

-- Mail that is still to be sent. It commits with the change that it tells of.
CREATE TABLE emails (
    id         uuid PRIMARY KEY,
    -- It may hold a link.
    sealed     bytea NOT NULL,
    due_at     timestamptz NOT NULL,
    attempts   integer NOT NULL DEFAULT 0,
    expires_at timestamptz NOT NULL
);
