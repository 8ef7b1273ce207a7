use expect_test::expect;

use super::*;

#[test]
fn a_refusal_says_what_the_file_seems_to_be() {
    let (plan, packed) = (format!("{:#}", small_plan()), zip(&[file("plan", small_plan())]));
    let files = [
        file("empty", " \n"),
        file("cut", &plan[..200]),
        file("edited", plan.replacen("\"after\":", "\"after\"", 1)),
        file("nameless", plan_of(&[json!({"change": {"actions": ["delete"]}})])),
        file("other", "[1, 2]"),
        file("outputs", json!({"url": {"sensitive": false, "value": "x"}})),
        file("schema", json!({"format_version": "1.0", "provider_schemas": {}})),
        file("future", json!({"version": 5, "lineage": "x"})),
        file("encrypted", json!({"serial": 1, "encrypted_data": "x", "encryption_version": "v0"})),
        File::new("old", &b"tfplan\x02\xff"[..]),
        File::new("picture", &b"\x89PNG\r\n"[..]),
        File::new("noise", vec![0xc0; 99]),
        File::new("half.zip", packed[..packed.len() / 2].to_vec()),
        File::new("half.gz", gzip(plan.as_bytes())[..60].to_vec()),
        File::new("notes.zip", zip(&[file("notes", "Buy milk.")])),
    ];
    let first_sentence = |file| refusal(vec![file]).split(". ").next().unwrap().to_owned() + "\n";
    expect![[r#"
        empty is empty
        cut is cut off: its JSON ends at line 11, column 18, after 195 bytes
        edited is not valid JSON at line 11, column 17
        nameless looks like a plan or a state, but an entry in it lacks its address or has the wrong shape
        other is JSON, but neither a plan nor a state
        outputs seems to be the output of terraform output
        schema seems to be the output of terraform providers schema
        future is a state of a version other than 3 and 4
        encrypted is encrypted by OpenTofu
        old is a saved plan of Terraform 0.11 or older, which only that release can read
        picture seems to be a picture
        noise is binary, or text in neither UTF-8 nor UTF-16 with a byte order mark
        half.zip is a zip or a saved plan that is cut off or damaged
        half.gz is a gzip file that is cut off or damaged
        notes.zip is an archive, but no saved plan, and holds no plan, state or sources
    "#]]
    .assert_eq(&files.map(first_sentence).concat());
}

#[test]
fn a_bad_file_is_refused_even_beside_a_good_one() {
    assert!(refusal(vec![file("plan", small_plan()), file("other", "{}")]).starts_with("other is JSON"));
}

#[test]
fn a_broken_member_is_told_of() {
    let cut = file("app/cut.json", &small_plan().to_string()[..99]);
    assert!(refusal(vec![cut.clone(), file("app/main.tf", "resource \"a\" \"b\" {}")]).contains("cut off"));
    let bundle = load(vec![cut, file("app/plan.json", small_plan())]).unwrap();
    assert!(bundle.warnings[0].to_string().starts_with("Left out: app/cut.json is cut off"));
}

#[test]
fn a_plan_cut_anywhere_is_refused() {
    let json = small_plan().to_string();
    for end in 1..json.len() {
        assert!(refusal(vec![File::new("plan", json.as_bytes()[..end].to_vec())]).contains("cut off"), "{end}");
    }
}

#[test]
fn nesting_has_limits() {
    let nested = |depth: usize| {
        let value = "[".repeat(depth) + &"]".repeat(depth);
        vec![file("plan", small_plan().to_string().replacen("\"b\"", &value, 1))]
    };
    assert!(load(nested(190)).is_ok());
    assert!(refusal(nested(100_000)).contains("more than 200 deep"));
    let packed = |times| {
        vec![File::new("plan", (0..times).fold(small_plan().to_string().into_bytes(), |bytes, _| gzip(&bytes)))]
    };
    assert!(load(packed(4)).is_ok());
    assert!(refusal(packed(5)).contains("more than 4 deep"));
}

#[test]
fn size_and_number_have_limits() {
    // Zeroed memory is not touched, so this costs nothing.
    assert!(refusal(vec![File::new("huge", vec![0; whyplan_import::MOST_BYTES + 1])]).contains("larger than 600 MB"));
    assert!(refusal(vec![file("a", ""); 50_001]).contains("more than 50,000 files"));
    let mut bomb = zip(&[file("plan", "{}")]);
    let directory = bomb.windows(4).position(|signature| signature == b"PK\x01\x02").unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&700_000_000_u32.to_le_bytes());
    assert!(refusal(vec![File::new("bomb", bomb)]).contains("unpacks to more than 600 MB"));
}

const SPLICES: [&str; 14] = [
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "null",
    "true",
    "\n",
    "é",
    "\"password\":\"a://b:c@d\",",
    "99999999999999999999",
];

fn mutate(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let start = random.usize(..=bytes.len());
    let range = start..(start + random.usize(..12)).min(bytes.len());
    let replacement = match random.usize(..4) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 => bytes[range.clone()].repeat(3),
        _ => random.choice(SPLICES).unwrap().into(),
    };
    bytes.splice(range, replacement);
}

/// Set `MUTATIONS` for a longer run.
#[test]
fn a_mutated_file_is_read_or_refused_and_never_panics() {
    let rounds = std::env::var("MUTATIONS").map_or(4000, |rounds| rounds.parse().unwrap());
    let old_state = json!({"version": 3, "modules": [{"path": ["root"], "resources": {"a.b.0": {"depends_on": ["module.c"], "primary": {"attributes": {"d.#": "1", "d.0.e.%": "0"}}}}}]});
    let logged: String = format!("{:#}", small_plan()).lines().map(|line| format!("10:00 {line}\n")).collect();
    let texts = [small_plan(), small_state(), old_state, secrets::plan_full_of_secrets()].map(|json| json.to_string());
    let mut samples: Vec<Vec<u8>> = texts.into_iter().chain([logged]).map(String::into_bytes).collect();
    samples.extend([gzip(&samples[0]), zip(&[file("plan", small_plan())])]);
    let (mut random, mut read) = (fastrand::Rng::with_seed(11), 0);
    for round in 0..rounds {
        let mut bytes = samples[round % samples.len()].clone();
        (0..random.usize(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
        match load(vec![File::new("input", bytes)]) {
            Ok(bundle) => read += usize::from(!shown(&bundle).is_empty()),
            Err(refusal) => assert!(!refusal.to_string().contains("canary"), "{refusal}"),
        }
    }
    assert!((rounds / 50..rounds * 9 / 10).contains(&read), "{read} were read, so one outcome is hardly tested");
}
