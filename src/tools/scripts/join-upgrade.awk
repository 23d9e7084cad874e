# Joins the parts of an upgrade script, so that a definition is written only once.
#
# A line "\ir PARTS" stands for those files of sql/extension, with their routines, views and triggers
# created or replaced. PARTS are shell patterns. "\routines PARTS" takes only those objects and the
# comments. It leaves GRANT and REVOKE out, since they would make users' own grants count as initial
# ones, which pg_dump omits.
$1 == "\\ir" || $1 == "\\routines" {
	parts = "cd sql/extension && export LC_ALL=C && exec sh -c 'cat" substr($0, length($1) + 1) "'"
	wanted = 1
	while ((parts | getline line) > 0) {
		is_replaceable = line ~ /^CREATE (FUNCTION|PROCEDURE|AGGREGATE|VIEW|TRIGGER) /
		if ($1 == "\\routines" && line ~ /^(CREATE|COMMENT|ALTER|GRANT|REVOKE|SELECT pg_catalog\.|INSERT|DO )/)
			wanted = is_replaceable || line ~ /^COMMENT/
		if (is_replaceable)
			sub(/CREATE/, "CREATE OR REPLACE", line)
		if (wanted)
			print line
	}
	if (close(parts) != 0) {
		print FILENAME ": cannot read the parts in " $0 > "/dev/stderr"
		exit 1
	}
	next
}
{ print }
