//! Tells the caller what fraction of the input has been read.

/// Smaller advances are not worth a message to the page.
const SMALLEST_STEP: f32 = 0.01;

pub struct Progress<'a> {
    tell: &'a mut dyn FnMut(f32),
    told: f32,
    /// The share of the whole that came before the current file, and that file's share.
    done: f32,
    current: f32,
}

impl<'a> Progress<'a> {
    pub fn new(tell: &'a mut dyn FnMut(f32)) -> Progress<'a> {
        Progress { tell, told: 0.0, done: 0.0, current: 0.0 }
    }

    pub fn start_file(&mut self, share: f32) {
        (self.done, self.current) = (self.done + self.current, share);
        self.reach(0.0);
    }

    /// `fraction` is of the current file.
    pub fn reach(&mut self, fraction: f32) {
        let reached = self.done + self.current * fraction;
        if (self.told + SMALLEST_STEP..1.0).contains(&reached) {
            self.told = reached;
            (self.tell)(reached);
        }
    }

    pub fn finish(self) {
        (self.tell)(1.0);
    }
}
