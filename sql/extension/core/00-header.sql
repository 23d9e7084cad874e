\echo Use "CREATE EXTENSION facevw" to load this file. \quit

