//! Where a report's files lie in their repository, which is how annotations and patches must name them.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

pub struct Repository {
    /// The folder with `.git`, or else the working directory.
    top: PathBuf,
    /// Those from which a name in the report may lead, the likeliest first.
    folders: Vec<PathBuf>,
}

impl Repository {
    pub fn around(inputs: &[PathBuf]) -> Repository {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let located: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let holds_all = |folder: &&Path| folder.is_dir() && located.iter().all(|path| path.starts_with(folder));
        let common = located.first().and_then(|first| first.ancestors().find(holds_all)).unwrap_or(&here).to_owned();
        let folders: Vec<_> =
            [common].into_iter().chain(located.iter().filter(|path| path.is_dir()).cloned()).collect();
        let holders = folders.iter().chain([&here]).flat_map(|folder| folder.ancestors());
        let top = holders.into_iter().find(|folder| folder.join(".git").exists()).unwrap_or(&here).to_owned();
        Repository { top, folders: folders.into_iter().chain([here]).collect() }
    }

    /// A saved plan names its sources from the folder in which it was made. A file that is not found keeps its name.
    pub fn path_of(&self, plan: &str, name: &str) -> String {
        let beside_plan = self.folders[0].join(plan).parent().map(Path::to_owned);
        let candidates =
            beside_plan.iter().chain(&self.folders).filter_map(|folder| folder.join(name).canonicalize().ok());
        let mut inside = candidates.filter_map(|path| Some(path.strip_prefix(&self.top).ok()?.to_str()?.to_owned()));
        inside.next().map_or_else(|| name.to_owned(), |path| path.replace(MAIN_SEPARATOR, "/"))
    }
}
