# Joins the parts of an upgrade script. A line "\ir PART" stands for that file of sql/extension, with
# its routines and views created or replaced, so that a definition is written only once.
$1 == "\\ir" {
	part = "sql/extension/" $2
	while ((status = getline line < part) > 0) {
		if (line ~ /^ *CREATE (FUNCTION|PROCEDURE|AGGREGATE|VIEW) /)
			sub(/CREATE/, "CREATE OR REPLACE", line)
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
