-- Says where and when the first videos of the worked case were recorded.
SELECT casework.describe_source('demo', source, camera => recording.camera,
    location => recording.location, recording_start => start, time_zone => 'Europe/Berlin')
FROM (VALUES ('gate.mp4', 'Gate', 'Station', '2024-07-01 18:01:30'),
             ('platform.mkv', 'Platform', 'Station', '2024-07-01 18:02:10'),
             ('door.avi', 'Door', 'Shop', '2024-07-01 18:12:00'),
             ('door-later.mp4', 'Door', 'Shop', '2024-07-01 18:20:00'))
    AS recording (file, camera, location, start)
JOIN casework.sources ON source LIKE '%/' || file;

SELECT casework.describe_camera('demo', 'Gate', clock_correction => '-90 seconds',
    correction_basis => 'Compared with the speaking clock on 2 July');
