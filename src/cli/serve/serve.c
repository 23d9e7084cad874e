/* facevw serve: the workbench in the browser. */
#include <arpa/inet.h>
#include <errno.h>
#include <glib.h>
#include <openssl/rand.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/command.h"
#include "cli/export/original.h"
#include "cli/options.h"
#include "cli/serve/process.h"
#include "cli/serve/routes.h"
#include "cli/support/digest.h"
#include "cli/support/text.h"

#define USAGE                                                                                      \
	"Usage: facevw serve [OPTION]... [FOLDER]...\n\n"                                              \
	"Shows your cases, or a table of faces, in the browser, with your own rights. It prints\n"     \
	"the address, and runs until it is stopped. Footage can be dropped on the page, or be\n"       \
	"added from the folders named here, which are also searched for sources that have moved.\n"

#define KEY_BYTES 16
#define MOST_CONNECTIONS 64

static char *
random_key(void)
{
	unsigned char bytes[KEY_BYTES];

	if (RAND_bytes(bytes, sizeof(bytes)) != 1)
		fvw_fatal("the system gives no random numbers for the key");
	return fvw_hex(bytes, sizeof(bytes));
}

static int
listen_on_loopback(int port, char **authority)
{
	struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	if (listener < 0 ||
		setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
		bind(listener, (struct sockaddr *) &address, size) != 0 ||
		listen(listener, SOMAXCONN) != 0 ||
		getsockname(listener, (struct sockaddr *) &address, &size) != 0)
		fvw_fatal("cannot listen on port %d: %s; --listen chooses another", port, strerror(errno));
	*authority = fvw_format("127.0.0.1:%d", ntohs(address.sin_port));
	return listener;
}

/* Every process connects anew, so this holds a password that was typed too. It stays in memory. */
static char *
conninfo_of(PGconn *connection)
{
	PQconninfoOption *options = PQconninfo(connection);
	GString *text = g_string_new("connect_timeout=10");

	for (const PQconninfoOption *option = options; option && option->keyword; option++)
		if (option->val != NULL && *option->val != '\0')
		{
			GString *value = g_string_new(option->val);

			g_string_replace(value, "\\", "\\\\", 0);
			g_string_replace(value, "'", "\\'", 0);
			g_string_append_printf(text, " %s='%s'", option->keyword, value->str);
			g_string_free(value, true);
		}
	PQconninfoFree(options);
	return g_string_free(text, false);
}

static void
choose_gallery(FvwWorkbench *workbench, const FvwLogin *login, const char *table)
{
	PGconn *connection = fvw_connect(login);
	char *has_role = fvw_take_value(fvw_select(connection,
		"SELECT has_schema_privilege(to_regnamespace('casework')::oid, 'USAGE')", NULL));

	workbench->conninfo = conninfo_of(connection);
	workbench->owner = fvw_format("%s@%s:%s/%s", PQuser(connection), PQhost(connection),
		PQport(connection), PQdb(connection));
	/* It is NULL if the database has no casework. */
	if (table == NULL && g_strcmp0(has_role, "f") == 0)
		fvw_fatal("\"%s\" has none of casework's roles, which an administrator grants; to search a "
				  "table, give --table",
			PQuser(connection));
	if (table == NULL && has_role != NULL)
		fvw_require_extension(connection, "facevw_casework");
	else
	{
		FvwGallery gallery =
			fvw_gallery_find(connection, fvw_table_option("serve", table, NULL), NULL);

		/* This fails now, and not at the first search, if nothing was ingested into the table. */
		fvw_free(fvw_gallery_model(&gallery, NULL));
		workbench->table = gallery.name;
	}
	PQfinish(connection);
}

static char *
require_folder(const char *path)
{
	char *real = realpath(path, NULL);

	if (real == NULL || !g_file_test(real, G_FILE_TEST_IS_DIR))
		fvw_fatal("\"%s\" is not a folder", path);
	return real;
}

static void
choose_folders(FvwWorkbench *workbench, char **folders, const char *given_store)
{
	char *store = given_store ? fvw_format("%s", given_store)
							  : fvw_format("%s/facevw", g_get_user_data_dir());

	/* Those who only review or read need no store, so its lack is an error only for a job. */
	workbench->store = g_mkdir_with_parents(store, 0700) == 0 ? require_folder(store) : store;
	workbench->folders = folders;
	for (char **folder = folders; *folder != NULL; folder++)
		fvw_seek_originals_in(*folder = require_folder(*folder));
	fvw_seek_originals_in(fvw_format("%s/footage", workbench->store));
	fvw_remember_originals();
}

static void __attribute__((noreturn)) accept_connections(FvwWorkbench *workbench, int listener)
{
	int lifeline[2], open_connections = 0;

	if (pipe(lifeline) != 0)
		fvw_fatal("cannot make a pipe: %s", strerror(errno));
	workbench->lifeline = lifeline[0];
	signal(SIGPIPE, SIG_IGN);
	for (;;)
	{
		int socket = accept(listener, NULL, NULL);

		while (waitpid(-1, NULL, open_connections < MOST_CONNECTIONS ? WNOHANG : 0) > 0)
			open_connections--;
		if (socket < 0)
			continue;

		pid_t child = fvw_fork_dependant();

		if (child == 0)
		{
			close(listener);
			close(lifeline[1]);
			signal(SIGCHLD, SIG_IGN);
			fvw_serve_connection(workbench, socket);
			exit(FVW_EXIT_OK);
		}
		open_connections += child > 0;
		close(socket);
	}
}

FvwExitCode
fvw_serve_command(int argc, char **argv)
{
	FvwLogin login = {NULL};
	FvwWorkbench workbench = {.key = random_key()};
	const char *table = NULL, *port = NULL, *store = NULL;
	const FvwOption options[] = {
		{"table", 't', "table to search, in place of the cases", "NAME", &table},
		{"listen", 0, "port of the pages (default: any free one)", "PORT", &port},
		{"store", 0, "folder for uploads (default: ~/.local/share/facevw)", "DIR", &store},
		FVW_MODEL_OPTIONS(workbench.models),
		{NULL},
	};
	char **folders = argv + fvw_parse_options(argc, argv, USAGE, options, &login);
	int listener = listen_on_loopback(
		fvw_count_option(argv[0], "listen", port, UINT16_MAX, 0), &workbench.authority);

	choose_gallery(&workbench, &login, table);
	choose_folders(&workbench, folders, store);
	fvw_say("http://%s/%s/", workbench.authority, workbench.key);
	fflush(stdout);
	accept_connections(&workbench, listener);
}
