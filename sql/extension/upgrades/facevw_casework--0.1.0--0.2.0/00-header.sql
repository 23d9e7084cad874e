\echo Use "ALTER EXTENSION facevw_casework UPDATE" to load this file. \quit

