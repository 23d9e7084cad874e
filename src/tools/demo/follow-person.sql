-- Sends the first five candidates for review. Both reviewers confirm the first, which becomes a
-- watched person.
SELECT search FROM casework.searches WHERE question = 'search' \gset
SELECT casework.request_review(:'search', '{1}');

\connect - reviewer_1
SELECT casework.observe(ticket, 'eyebrows', 'The same arch in both') FROM casework.review_queue;
SELECT casework.review(ticket, 'same', 'Eyebrows and hairline agree') FROM casework.review_queue;
\connect - reviewer_2
SELECT casework.review(ticket, 'same') FROM casework.review_queue;

\connect - investigator
SELECT casework.request_review(:'search', '{2,3,4,5}');
SELECT casework.add_person('demo', 'Subject A', ARRAY[track])
FROM casework.results WHERE status = 'confirmed';
SELECT casework.watch('demo', 'Trace Subject A', 'W-17', 'Subject A', person => 'Subject A',
    min_likeness => 0.97);
