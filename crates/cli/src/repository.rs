//! Where a report's files lie in their repository, which is how annotations and patches must name them.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::inputs::Inputs;

pub struct Repository {
    /// The folder with `.git`, or else the working directory.
    top: PathBuf,
    /// Those from which a name in the report may lead, the likeliest first.
    folders: [PathBuf; 3],
}

impl Repository {
    pub fn around(inputs: &Inputs) -> Repository {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let holders = [&inputs.top, &here].into_iter().flat_map(|folder| folder.ancestors());
        let top = holders.into_iter().find(|folder| folder.join(".git").exists()).unwrap_or(&here).to_owned();
        Repository { top, folders: [inputs.top.clone(), inputs.common.clone(), here] }
    }

    /// Whether a patch names a file that is not below the working directory.
    pub fn has_paths_outside_here(&self, patch: &str) -> bool {
        let [.., here] = &self.folders;
        let mut paths = patch.lines().filter_map(|line| line.strip_prefix("+++ b/"));
        paths.any(|path| !self.top.join(path).starts_with(here))
    }

    /// A file that is not found keeps its name.
    pub fn path_of(&self, name: &str) -> String {
        let candidates = self.folders.iter().filter_map(|folder| folder.join(name).canonicalize().ok());
        let mut inside = candidates.filter_map(|path| Some(path.strip_prefix(&self.top).ok()?.to_str()?.to_owned()));
        inside.next().map_or_else(|| name.to_owned(), |path| path.replace(MAIN_SEPARATOR, "/"))
    }
}
