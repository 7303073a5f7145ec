-- A B-tree holds no value of over 2,704 bytes, and a path can have 4,096.
DROP INDEX files_by_path;
CREATE INDEX files_by_path ON files (root, substr(path, 1, 2000));
DROP INDEX roots_by_path;
ALTER TABLE backup_folders DROP CONSTRAINT backup_folders_pkey;
