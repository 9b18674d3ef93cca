# Throwaway PostgreSQL servers for a script, which sources this. They listen only on sockets in $scratch, and end with it.

bin=$(dirname "$(realpath "$(command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -1)")")
scratch=$(mktemp -d)
as_owner=()
if [ "$(id -u)" = 0 ]; then
    chown postgres "$scratch"
    as_owner=(runuser -u postgres --)
fi

in_cluster() { (cd / && "${as_owner[@]}" "$bin/$2" -D "$scratch/$1.data" "${@:3}" >/dev/null); }

# A port, and any settings.
start_postgres() {
    in_cluster "$1" initdb --no-sync --no-locale --encoding=UTF8 --auth=trust --username=hookstead
    in_cluster "$1" pg_ctl --log="$scratch/$1.log" --options="-k $scratch -c listen_addresses= -p $*" start
}

# A port and a database.
url_of() { echo "postgres://hookstead@localhost:$1/$2?host=$scratch"; }

stop_all_postgres() {
    for data in "$scratch"/*.data; do
        in_cluster "$(basename "$data" .data)" pg_ctl -m immediate stop || true
    done
    rm -rf "$scratch"
}
trap stop_all_postgres EXIT
