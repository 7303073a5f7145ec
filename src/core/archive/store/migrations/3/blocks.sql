-- A long text's words, so that a check reads only those near its evidence. Its own blob then holds only its layout.
CREATE TABLE blocks (
    text   INTEGER NOT NULL,
    number INTEGER NOT NULL, -- 0 says where the words lie, and the text follows from 1
    body   INTEGER NOT NULL,
    PRIMARY KEY (text, number)
) STRICT, WITHOUT ROWID;
