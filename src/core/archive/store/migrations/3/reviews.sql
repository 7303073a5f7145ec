-- A revision and a recheck are further rounds of the job that they follow.
ALTER TABLE jobs ADD COLUMN revision_of TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN superseded_by TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN first_round TEXT NOT NULL DEFAULT ''; -- empty in the first round itself
UPDATE jobs SET first_round = recheck_of WHERE recheck_of != '';
CREATE INDEX jobs_by_first_round ON jobs (first_round) WHERE first_round != '';

-- What the work list selects by, for each member of a job that has several.
CREATE TABLE job_members (
    job    INTEGER NOT NULL,
    member INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    search TEXT NOT NULL,
    PRIMARY KEY (job, member)
) STRICT;
-- A job with no text to search is listed afresh at the next start.
UPDATE jobs SET search = '';
CREATE INDEX unlisted_jobs ON jobs (number) WHERE search = '';

ALTER TABLE history ADD COLUMN member INTEGER;

-- The part of an error's message that is for the operator.
ALTER TABLE jobs ADD COLUMN error_hint TEXT NOT NULL DEFAULT '';
ALTER TABLE problems ADD COLUMN hint TEXT NOT NULL DEFAULT '';
