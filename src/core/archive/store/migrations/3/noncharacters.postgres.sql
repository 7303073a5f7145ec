-- U+FDD1 has become the escape that lets a text hold U+FDD0, which stands for NUL. So it is doubled where it is stored.
DO $$
DECLARE
    place record;
BEGIN
    FOR place IN
        SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = current_schema() AND data_type = 'text'
        -- The schema may also hold an extension's views and an operator's tables.
        AND table_name IN ('documents', 'erasures', 'generations', 'history', 'job_documents', 'job_erasures',
            'job_requests', 'jobs', 'leases', 'nodes', 'orders', 'problems', 'roots', 'schedules', 'uploads')
        AND current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')
    LOOP
        EXECUTE format('UPDATE %I SET %2$I = replace(%2$I, $1, $1 || $1) WHERE strpos(%2$I, $1) > 0',
                       place.table_name, place.column_name)
        USING convert_from('\xefb791', 'UTF8');
    END LOOP;
END $$;
