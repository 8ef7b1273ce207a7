//! A git repository to run the program in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::{PROGRAM, Ran, folder, run};

pub struct Checkout(pub PathBuf);

impl Checkout {
    /// With one commit on `main`.
    pub fn new(name: &str, files: &[(&str, &str)]) -> Checkout {
        Checkout(folder(name, files)).committed()
    }

    pub fn copy_of(name: &str, source: &Path) -> Checkout {
        let checkout = Checkout(folder(name, &[("README", "")]));
        checkout.copy(source, "");
        checkout.committed()
    }

    fn committed(self) -> Checkout {
        self.git(&["init", "-q", "-b", "main"]);
        self.commit();
        self
    }

    pub fn copy(&self, source: &Path, to: &str) {
        if source.is_file() {
            return self.write(to, fs::read(source).unwrap());
        }
        for entry in fs::read_dir(source).unwrap().flatten() {
            self.copy(&entry.path(), Path::new(to).join(entry.file_name()).to_str().unwrap());
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.0.join(path).parent().unwrap()).unwrap();
        fs::write(self.0.join(path), content).unwrap();
    }

    /// Returns the line of the edit.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> usize {
        let text = fs::read_to_string(self.0.join(path)).unwrap();
        self.write(path, text.replacen(old, new, 1));
        text[..text.find(old).unwrap()].matches('\n').count() + 1
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        let ran = run(Command::new("git").current_dir(&self.0).args(identity).args(arguments), b"");
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        ran.stdout
    }

    pub fn commit(&self) {
        self.git(&["add", "-f", "."]);
        self.git(&["commit", "-qm", "a commit"]);
    }

    pub fn whyplan_in(&self, folder: &str, arguments: &[&str]) -> Ran {
        run(Command::new(PROGRAM).current_dir(self.0.join(folder)).args(arguments), b"")
    }

    #[track_caller]
    pub fn report(&self, arguments: &[&str]) -> Value {
        let ran = self.whyplan_in("", &[arguments, &["--format", "json"]].concat());
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr))
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// `title at file:line, evidence` for each cause of a plan.
pub fn causes(plan: &Value) -> Vec<String> {
    let told = |cause: &Value| {
        let standing = cause.get("not_from_this_change").unwrap_or(&cause["evidence"]);
        format!("{} at {}:{}, {standing}", cause["title"], cause["at"][0]["file"], cause["at"][0]["line"])
            .replace('"', "")
    };
    items(&plan["causes"]).iter().map(told).collect()
}

/// `address action` for each change of a plan, in order.
pub fn changes(plan: &Value) -> Vec<String> {
    let real = items(&plan["changes"]).iter().filter(|it| !["no-op", "read"].contains(&it["action"].as_str().unwrap()));
    let told = real.map(|it| format!("{} {}", it["address"].as_str().unwrap(), it["action"].as_str().unwrap()));
    told.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
