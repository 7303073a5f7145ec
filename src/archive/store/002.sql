-- Version 2 of the store. Times are Unix milliseconds. A released migration is never edited.

-- A random mark for each value that counters.sequence has had. An index records the mark that it has reached,
-- which no other store holds, not even a copy of this one that went on by itself.
CREATE TABLE history (sequence INTEGER PRIMARY KEY, mark INTEGER NOT NULL) STRICT;
INSERT INTO history SELECT sequence, random() FROM counters;

-- The times at which the store was found to lack changes that its index had seen, until an operator acknowledges them.
CREATE TABLE losses (noticed INTEGER PRIMARY KEY) STRICT;
