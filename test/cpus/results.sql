-- A digest of each value that facevw makes of the table "frames". No CPU may change one.
-- The codebook "whitened" is there already. In single-user mode, an empty line ends a statement.
CREATE VIEW faces AS
SELECT row_number() OVER (ORDER BY track, frame) AS number, track, image FROM frames;

-- Keypoints take long under emulation.
CREATE TABLE keypoints AS
SELECT number, image, facevw_sift(image) AS sift
FROM faces WHERE number <= current_setting('test.sift_frames')::integer;

CREATE TABLE embeddings AS
SELECT track, ARRAY(SELECT (hashint4(track * 200 + i) + hashint4(shot * 200 + i) / 2.0) / 1e9
                    FROM generate_series(1, 130) i)::real[] AS embedding
FROM generate_series(0, 39) shot, LATERAL (SELECT shot / 2) tracks (track);

-- One vocabulary for all regions is large enough for a slight difference to change a word.
SELECT concat_ws(' ', 'codebook', name, digest)
FROM unnest('{lbp, ldp, intensity}'::text[]) kind,
     facevw_train(kind, 'SELECT image FROM faces', method => kind, vocabulary => 160, global_index => true);

SELECT concat_ws(' ', 'codebook', name, digest)
FROM facevw_train('sift', 'SELECT image FROM keypoints WHERE number <= 4', method => 'sift');

SELECT concat_ws(' ', 'codebook', name, digest) FROM facevw_train('embedding', 'TABLE embeddings');

SELECT concat_ws(' ', 'frame', name, number, md5(facevw_words(name, image)::text))
FROM unnest('{whitened, lbp, ldp, intensity}'::text[]) name, faces ORDER BY name, number;

SELECT concat_ws(' ', 'track', name, track, md5(facevw_track(name, image)::text),
                 md5(facevw_track_query(name, image)::text))
FROM unnest('{whitened, lbp, ldp, intensity}'::text[]) name, faces
GROUP BY name, track ORDER BY name, track;

SELECT concat_ws(' ', 'signature', track, md5(signature::text),
                 facevw_similarity(signature, lag(signature) OVER (ORDER BY track)))
FROM (SELECT track, facevw_signature('whitened', image) AS signature FROM faces GROUP BY track) tracks
ORDER BY track;

SELECT concat_ws(' ', 'embedding', track, md5(facevw_track('embedding', embedding)::text),
                 md5(facevw_track_query('embedding', embedding)::text),
                 md5(facevw_signature('embedding', embedding)::text))
FROM embeddings GROUP BY track ORDER BY track;

SELECT concat_ws(' ', 'sift', number, md5(sift::text), md5(facevw_words('sift', sift)::text),
                 md5(facevw_query('sift', sift)::text),
                 facevw_sift_distance(sift, lag(sift) OVER (ORDER BY number)),
                 facevw_sift_similarity(sift, lag(sift) OVER (ORDER BY number)))
FROM keypoints ORDER BY number;

SELECT concat_ws(' ', 'image', number, facevw_inspect(image), md5(facevw_thumbnail(image)),
                 md5(facevw_align(image, '(14, 17)', '(31, 19)')))
FROM faces ORDER BY number;

SELECT concat_ws(' ', 'still', kind, number, md5(facevw_describe(kind, image)::text))
FROM unnest('{scalable_color, edge_histogram, dct, tamura, gabor}'::text[]) kind, keypoints
ORDER BY kind, number;

SELECT concat_ws(' ', 'baseline', track, md5(facevw_nn(image)::text), md5(facevw_msm(image)::text),
                 md5(facevw_best_shot(image)::text))
FROM faces GROUP BY track ORDER BY track;

SELECT concat_ws(' ', 'distance', track, md5(facevw_embedding(embedding)::text),
                 facevw_embedding(embedding) <=> lag(facevw_embedding(embedding)) OVER (ORDER BY track))
FROM embeddings GROUP BY track ORDER BY track;
