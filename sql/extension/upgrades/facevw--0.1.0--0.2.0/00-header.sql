\echo Use "ALTER EXTENSION facevw UPDATE" to load this file. \quit

