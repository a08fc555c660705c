CREATE EXTENSION vector;

-- Each embedding says how much a passage is about [time off, money, equipment, security].
CREATE TABLE handbook (id int PRIMARY KEY, body text NOT NULL, embedding vector(4) NOT NULL);

INSERT INTO handbook VALUES
    (1,  'Everyone has 28 days of paid holiday a year.',          '[0.9, 0.3, 0,   0  ]'),
    (2,  'Tell your team by ten if you are off sick.',            '[1,   0,   0,   0  ]'),
    (3,  'Parental leave lasts 20 weeks, on full pay.',           '[0.8, 0.5, 0,   0  ]'),
    (4,  'Salaries arrive on the 25th of each month.',            '[0,   1,   0,   0  ]'),
    (5,  'Claim travel costs within 30 days, with receipts.',     '[0.1, 0.9, 0.1, 0  ]'),
    (6,  'You may spend 600 a year on your home office.',         '[0,   0.7, 0.7, 0  ]'),
    (7,  'Laptops are replaced every three years.',               '[0,   0.2, 1,   0  ]'),
    (8,  'Report a lost or stolen laptop within the hour.',       '[0,   0,   0.7, 0.8]'),
    (9,  'Keep every work disk and phone encrypted.',             '[0,   0,   0.4, 0.9]'),
    (10, 'Use the password manager and a second factor.',         '[0,   0,   0.1, 1  ]'),
    (11, 'Confirm by phone any request to change bank details.',  '[0,   0.6, 0,   0.8]'),
    (12, 'Leave your laptop at the office during long absences.', '[0.7, 0,   0.6, 0.3]');
