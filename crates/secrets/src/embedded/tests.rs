use std::io::Write;

use base64::prelude::*;
use flate2::{Compression, write::GzEncoder};

use super::*;

fn masked(text: &str) -> String {
    let mut secrets = SecretsBuilder::default();
    collect(text, &mut secrets);
    secrets.build().mask(text).into_owned()
}

#[test]
fn finds_secrets_inside_texts() {
    for (text, expected) in [
        (
            "Server=db;User Id=app;Password=Tr0ub4dor&3;Encrypt=true",
            "Server=db;User Id=app;Password=••••••;Encrypt=true",
        ),
        ("https://x.test/?token=abc123def456&page=2", "https://x.test/?token=••••••&page=2"),
        (r#"{"user":"app","apiKey":"k-123\"456-789"}"#, r#"{"user":"app","apiKey":"••••••"}"#),
        (r#"[{"name":"DB_PASSWORD","value":"hunter2-x"}]"#, r#"[{"name":"DB_PASSWORD","value":"••••••"}]"#),
        ("db:\n  password: sunshine\n  host: sunshine", "db:\n  ••••••\n  host: sunshine"),
        ("postgres://app:s3cr3t!pw@db:5432/app", "postgres://app:••••••@db:5432/app"),
        ("git::https://ghp_0123456789abcdefghij@x.test/m.git", "git::https://••••••@x.test/m.git"),
        ("curl -H 'Authorization: Bearer abc.def-0123456789xyzw' x", "curl -H 'Authorization: Bearer ••••••' x"),
        ("Authorization: Bearer abc123xyz", "Authorization: Bearer ••••••"),
        ("Authorization: token abc123xyz", "Authorization: token ••••••"),
        ("curl -H X-Auth:\"Basic YWRhOnB3\" x", "curl -H X-Auth:\"Basic ••••••\" x"),
        ("login ghp_0123456789abcdefghij now", "login •••••• now"),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n(cut)",
            "-----BEGIN RSA PRIVATE KEY-----\n••••••\n(cut)",
        ),
        ("https://a.test/c?sv=1&sig=AbC%2Bdef0123456789", "https://a.test/c?sv=1&sig=••••••"),
        (
            "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADAN\n-----END PRIVATE KEY-----",
            "-----BEGIN PRIVATE KEY-----\n••••••\n-----END PRIVATE KEY-----",
        ),
    ] {
        assert_eq!(masked(text), expected);
        assert!(may_hold_secret(&serde_json::to_string(text).unwrap()), "{text}");
    }
}

/// Each text holds `§` where a secret stands.
const LABELLED: &[&str] = &[
    "db:\n  password: § # rotated in May\n  host: db\n",
    "smtp:\n  password: |\n    §\n  host: db\n",
    "- token: >-\n    §\n- other: 1\n",
    "ldap:\n  password: x_y.§\n",
    "env:\n  - value: §\n    name: DB_PASSWORD\n",
    "kind: Secret\nstringData:\n  pin: §\n",
    "a: 1\n---\ndb: {password: §, host: db}\n",
    "pin: &pin §\npassword: *pin\n",
    "password:\n  §\n",
    "passphrase: correct horse §\n",
    "db:\n  password: 'it''s §'\n",
    "spring.datasource.password=§\n",
    "[db]\npassword = § ; old\n",
    r#"[{"value":"§","name":"DB_PASSWORD"}]"#,
    r#"{"passwords":{"ada":"§"}}"#,
    r#"{"command":["serve","--db-password","§"]}"#,
    r#"{"command":["redis-cli","-a","§"]}"#,
    r#"{"inner":"{\"env\":[{\"value\":\"§\",\"name\":\"API_TOKEN\"}]}"}"#,
    "docker login -u ci --password § registry.internal",
    "docker login -u ci -p '§' registry.internal",
    "echo § | docker login -u ci --password-stdin",
    "echo 'root:§' | chpasswd",
    "mysql -u root \\\n  -p§ orders",
    "#!/bin/sh\nsshpass -p § ssh host",
    "curl -s --user admin:§ https://host.internal",
    "curl -u admin:§ https://host.internal",
    "CREATE USER app WITH PASSWORD '§';",
    "CREATE LOGIN app WITH PASSWORD = N'§';",
    "ALTER USER 'app'@'%' IDENTIFIED WITH mysql_native_password BY '§';",
    "requirepass §\n",
    "$config['secret'] => '§',",
    "ConvertTo-SecureString \"§\" -AsPlainText -Force",
    "<server><password>§</password></server>",
    "<db:secret kind='x'><![CDATA[§]]></db:secret>",
    "<add key=\"ApiKey\" value=\"§\" />",
    "<add value=\"§\" key=\"ApiKey\" />",
    "<property name=\"password\">§</property>",
    "<name>db.password</name>\n<value>§</value>",
    "export DB_PASSWORD_PROD=§",
    "app:§@tcp(db:3306)/orders",
    "jdbc:oracle:thin:app/§@//db:1521/orders",
    "https://hooks.slack.com/services/T0/B0/§",
    "│ var.db_password is \"§\"",
    "+ export TF_VAR_licence=§",
    "terraform plan -var 'licence=§'",
];

/// These are known only by a value that looks made up.
const HINTED: &[&str] = &[
    "PAYMENTS_KEY=§",
    "define('DB_PASSWORD', '§');",
    "TOKEN_FOR_CI: §",
    "machine a.test login ci password §",
    "https://discord.com/api/webhooks/1234/§",
    "https://api.telegram.org/bot§/sendMessage",
    "https://f.azurewebsites.net/api/run?code=§",
];

#[test]
fn finds_a_secret_of_any_look_by_its_label() {
    let labelled = LABELLED.iter().flat_map(|text| ["Zq7x41kPm2w9", "sunshine"].map(|secret| (text, secret)));
    let leaks = labelled.chain(HINTED.iter().map(|text| (text, "Zq7x41kPm2w9"))).filter_map(|(text, secret)| {
        let text = text.replace('§', secret);
        let is_found = !masked(&text).contains(secret) && may_hold_secret(&serde_json::to_string(&text).unwrap());
        (!is_found).then_some(text)
    });
    assert_eq!(leaks.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn masks_base64_that_holds_a_secret_and_no_other() {
    let script = "#!/bin/bash\nexport DB_PASSWORD=pw\n";
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(script.as_bytes()).unwrap();
    for bytes in [script.into(), packed.finish().unwrap()] {
        let text = format!("echo\n{} | base64 -d", BASE64_STANDARD_NO_PAD.encode::<Vec<u8>>(bytes));
        assert_eq!(masked(&text), "echo\n•••••• | base64 -d");
        assert!(may_hold_secret(&serde_json::to_string(&text).unwrap()));
    }
    let plain = BASE64_STANDARD.encode("#!/bin/bash\nsystemctl start app\n");
    assert_eq!(masked(&plain), plain);
}

#[test]
fn any_splice_of_the_examples_is_read_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let mut piece = || {
            let text = LABELLED[random.usize(..LABELLED.len())];
            let (a, b) = (random.usize(..=text.len()), random.usize(..=text.len()));
            &text[text.floor_char_boundary(a.min(b) / 2)..text.floor_char_boundary(a.max(b))]
        };
        let text = [piece(), piece(), piece()].concat();
        let (masked, _) = (masked(&text), may_hold_secret(&text));
        assert!(masked == text || masked.contains("••••••"), "{text}");
    }
}

#[test]
fn leaves_names_code_and_prose_alone() {
    for text in [
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:orders-AbC123",
        "  password = var.db_password\n  token = file(\"t.txt\")\n",
        "  ~ password = (sensitive value)\n",
        "password: ${DB_PASSWORD}",
        "Error: invalid token: the session has expired",
        "https://registry.test:5000/app@sha256:0123",
        r#"{"Action":"secretsmanager:GetSecretValue","token":null}"#,
        "ssh://git@x.test/m.git",
        "auth:\n  existingSecret: app-config-16\n  secretName: db-v2\nimagePullSecrets:\n  - regcred-2\n",
        "resource \"random_password\" \"db\" {\n  \"password\": random_password.db.result\n",
        "Error: secret \"db-creds\" not found",
        "serviceAccount:ci-runner01@shop.iam.gserviceaccount.com",
        "registry.test/app:v1@sha256:0123",
        "docker run --name mysql -p 3306:3306 mysql && mkdir -p /srv/data01",
        "docker login --password-stdin registry.internal",
        "https://api.test/v1/webhooks/orders",
    ] {
        assert_eq!(masked(text), text);
    }
}
