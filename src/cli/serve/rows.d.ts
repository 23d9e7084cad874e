// What the server and the database give the pages. docs/casework.md describes the columns.

type Duty = "manager" | "investigator" | "reviewer" | "auditor" | "reader";
type Child = Node | string | number | false | null | undefined | Child[];
type Arguments = Record<string, unknown>;

/** Left, top, width and height, in the source's pixels. */
type Box = [number, number, number, number];

interface Session {
  user: string;
  database: string;
  table: string | null;
  has_folders: boolean;
  max_probe_bytes: number;
  max_upload_bytes: number;
  rows: { person: string; duty: Duty }[];
}

interface Kept {
  hold: string | null;
  keep_until: string | null;
}

interface Placed {
  track: string;
  source: string;
  camera?: string | null;
  location?: string | null;
  seen_at?: string | null;
  start_seconds: number | null;
  end_seconds: number | null;
}

interface Statement {
  place: number;
  reviewer: string;
}

interface Views {
  cases: Kept & {
    case_name: string;
    state: "open" | "closed" | "erased";
    tracks: number;
    opened_at: string;
    awaits_purge: boolean;
    method: string | null;
  };
  duties: { case_name: string; duty: Duty; is_gallery: boolean };
  members: { person: string; duty: Duty };
  galleries: { case_name: string | null; gallery: string };
  sources: Kept & {
    source: string;
    sha256: string | null;
    camera: string | null;
    location: string | null;
    recording_start: string | null;
    time_zone: string | null;
    utc_offset_seconds: number | null;
    clock_correction_seconds: number;
    correction_basis: string | null;
    started_at: string | null;
    examinations: string;
    status: string;
    tracks: number;
  };
  cameras: {
    camera: string;
    location: string | null;
    time_zone: string | null;
    clock_correction_seconds: number | null;
    correction_basis: string | null;
  };
  tracks: Kept & Placed & { frames: number };
  frames: { seconds: number | null };
  persons: {
    person: string;
    confirmed_tracks: number;
    investigator_tracks: number;
    suggested_tracks: number;
    first_seen: string | null;
    last_seen: string | null;
  };
  labels: { person: string };
  timelines: Placed & { link: string };
  searches: {
    search: string;
    question: string;
    started_at: string;
    actor: string;
    purpose: string;
    authorisation: string;
    candidates: number;
    probe_track: string | null;
    probe_person: string | null;
    probe_thumbnail: string | null;
    arguments: string | null;
    erased: boolean;
    expected_strangers: number | null;
  };
  verdicts: Statement & { verdict: string; note: string | null };
  observations: Statement & { feature: string; observation: string };
  reference_results: { place: number; metadata: string | null };
  watch_list: {
    watch: string;
    authorisation: string;
    probe_track: string | null;
    probe_person: string | null;
  };
  watch_hits: Placed & {
    watch: string;
    outcome: string;
    search: string;
    place: number;
    settled_by: string | null;
    settled_at: string | null;
    note: string | null;
  };
  review_queue: { ticket: string };
  open_verdicts: { ticket: string; verdict: string; note: string | null };
  log: {
    entry: string;
    ended_at: string;
    actor: string;
    action: string;
    purpose: string | null;
    authorisation: string | null;
    summary: string | null;
    details: string | null;
  };
}

interface HeatCell {
  x: number;
  y: number;
  side: number;
  heat: number;
}

/** A track on a page. The optional columns are a case's. */
interface Candidate extends Placed {
  place: number;
  sha256: string | null;
  seconds: number | null;
  face_pixels: number | null;
  similarity: number | null;
  hits: number | null;
  fpir: number | null;
  fpir_from: string | null;
  remark: string | null;
  heat: HeatCell[] | null;
  picture: string | null;
  group_number?: number | null;
  status?: string | null;
  changes?: string | null;
  mark?: string | null;
  person?: string | null;
  link?: string | null;
  is_disputed?: boolean | null;
  person_tracks?: number | null;
}

/** The rows of the functions whose results the pages read. */
interface Functions {
  show_candidates: Candidate;
  show_probe: { show_probe: string | null };
  show_track: { frame: number; seconds: number | null; image: string | null };
  report: { report: string };
  request_review: { request_review: number };
  suggest_persons: { suggest_persons: number };
  review_frames: { side: "probe" | "candidate"; picture: string };
  review_pictures: { probe: string; candidate: string };
  log_head: { log_head: string };
  log_problems: { entry: string | null; problem: string };
  erase_expired: { erased_tracks: number; parts_on_hold: number };
  coverage: { coverage: string };
  shared_words: { track: string; heat: HeatCell[] };
  search_gallery: Pick<Candidate, "place" | "track" | "source" | "sha256" | "hits" | "remark"> & {
    time: number;
    track_start: number;
    track_end: number;
    score: number | null;
    face_size: number;
    false_positive_rate: number | null;
    rate_from: string | null;
    image: string;
  };
}

/** A question's rows all name its search. */
type ResultOf<Name> = Name extends keyof Functions ? Functions[Name] : { search: string };

/** A face in a dropped file or a drawn box. */
interface Face {
  png: string;
  embeddings: string;
  model: string;
  sha256: string;
  seconds: number;
  box: Box;
  is_doubtful: boolean;
}

interface Frame {
  seconds: number;
  width: number;
  height: number;
  jpeg: string;
}

interface Sighting {
  track: string;
  stream: number;
  seconds: number;
  box: Box;
}

interface Job {
  id: string;
  command: "ingest" | "export" | "handover";
  title: string;
  case_name?: string;
  state: "new" | "running" | "ended" | "cancelled" | "interrupted";
  status: number | null;
  progress: number | null;
  messages: string;
  has_files: boolean;
}
