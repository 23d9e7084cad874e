\ir casework/95-person-duties.sql
REVOKE ALL ON FUNCTION casework.search, casework.appearances, casework.best_per_person, casework.companions, casework.watch,
    casework.add_person, casework.describe_person, casework.link_track, casework.unlink_track, casework.merge_persons,
    casework.split_person, casework.mark_track, casework.suggest_persons, casework.settle_hit, casework.erase_person,
    casework.open_references, casework.grant_references, casework.revoke_references, casework.name_photo,
    casework.search_references FROM PUBLIC;
GRANT EXECUTE ON FUNCTION casework.search, casework.appearances, casework.best_per_person, casework.companions, casework.watch
TO facevw_investigator;

