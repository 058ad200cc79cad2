"""The tables. Others that share the database may read `seats.seat` and `letters.recipient`, and listen."""

from gillie.relay.store import LETTER_OVERHEAD

VERSION = "1"
CHANNEL = "relay_seat"  # names a seat that has got a letter, or was removed

# `rowid` is SQLite's name for the order of rows. The triggers are for each statement, since an account's row
# would otherwise be rewritten 10,000 times in one transaction.
TABLES = f"""
CREATE TABLE relay.kept (name text PRIMARY KEY, value text NOT NULL);
INSERT INTO relay.kept VALUES ('schema', '{VERSION}');
CREATE TABLE relay.accounts (id text PRIMARY KEY, opened float8 NOT NULL, bytes bigint NOT NULL DEFAULT 0);
CREATE TABLE relay.seats (
    seat text PRIMARY KEY, account text NOT NULL REFERENCES relay.accounts ON DELETE CASCADE,
    invite text NOT NULL, key text, admin boolean NOT NULL, seen bigint, expires float8, welcome text,
    rowid bigint GENERATED ALWAYS AS IDENTITY
);
CREATE INDEX seats_account ON relay.seats (account);
CREATE INDEX seats_expires ON relay.seats (expires) WHERE expires IS NOT NULL;
CREATE SEQUENCE relay.letter_ids;
CREATE TABLE relay.letters (
    id bigint PRIMARY KEY DEFAULT nextval('relay.letter_ids'), account text NOT NULL, sender text NOT NULL,
    recipient text NOT NULL REFERENCES relay.seats ON DELETE CASCADE,
    number bigint NOT NULL, expires float8 NOT NULL, size integer NOT NULL, body bytea NOT NULL
);
ALTER TABLE relay.letters ALTER body SET STORAGE EXTERNAL;
CREATE INDEX letters_recipient ON relay.letters (recipient, id) INCLUDE (size);
CREATE INDEX letters_account ON relay.letters (account, expires);
CREATE INDEX letters_expires ON relay.letters (expires);
CREATE TABLE relay.loans (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account text NOT NULL REFERENCES relay.accounts ON DELETE CASCADE,
    time float8 NOT NULL, model text NOT NULL, input bigint NOT NULL, output bigint NOT NULL,
    cost float8 NOT NULL, estimated integer NOT NULL
);
CREATE INDEX loans_account ON relay.loans (account, time);
CREATE UNLOGGED TABLE relay.presence (
    seat text, instance bigint, waiting boolean NOT NULL, until float8 NOT NULL, PRIMARY KEY (seat, instance)
);

CREATE FUNCTION relay.count_bytes() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    UPDATE relay.accounts SET bytes = bytes + CASE TG_OP WHEN 'INSERT' THEN total ELSE -total END
    FROM (SELECT account, sum(size + {LETTER_OVERHEAD}) AS total FROM changed GROUP BY account) AS sums
    WHERE id = account;
    RETURN NULL;
END $$;
CREATE TRIGGER letters_in AFTER INSERT ON relay.letters REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION relay.count_bytes();
CREATE TRIGGER letters_out AFTER DELETE ON relay.letters REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION relay.count_bytes();

CREATE FUNCTION relay.ring() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'INSERT' THEN
        PERFORM pg_notify('{CHANNEL}', recipient) FROM changed GROUP BY recipient;
    ELSE
        PERFORM pg_notify('{CHANNEL}', seat) FROM changed;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER letters_posted AFTER INSERT ON relay.letters REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION relay.ring();
CREATE TRIGGER seats_removed AFTER DELETE ON relay.seats REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION relay.ring();
"""
