# Joins the parts of an upgrade script, so that a definition is written only once.
#
# A line "\ir PART" stands for that file of sql/extension, with its routines and views created or
# replaced. "\routines PART" takes only the routines, views and comments from it. It leaves GRANT and
# REVOKE out, since they would make users' own grants count as initial ones, which pg_dump omits.
$1 == "\\ir" || $1 == "\\routines" {
	part = "sql/extension/" $2
	wanted = 1
	while ((status = getline line < part) > 0) {
		is_replaceable = line ~ /^ *CREATE (FUNCTION|PROCEDURE|AGGREGATE|VIEW) /
		if ($1 == "\\routines" && line ~ /^(CREATE|COMMENT|ALTER|GRANT|REVOKE|SELECT pg_catalog\.|INSERT|DO )/)
			wanted = is_replaceable || line ~ /^COMMENT/
		if (is_replaceable)
			sub(/CREATE/, "CREATE OR REPLACE", line)
		if (wanted)
			print line
	}
	if (status < 0) {
		print FILENAME ": cannot read " part > "/dev/stderr"
		exit 1
	}
	close(part)
	next
}
{ print }
