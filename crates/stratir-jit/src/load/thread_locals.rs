//! Each thread's copy of a loaded module's thread-local variables.
//!
//! A copy is made when its thread first asks for it. It must outlive all the destructors that run as the thread ends,
//! so it is freed only after them, or with its module.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use super::{Library, find_in, find_in_system};
use crate::Lowered;

pub(crate) struct ThreadLocals {
    template: usize,
    layout: Layout,
    /// The offset of a word, and the variable of a library whose address it holds.
    imports: Vec<(usize, Vec<u8>)>,
    libraries: Arc<[Library]>,
    key: system::Key,
}

/// The copies of all modules, by address. One list lets a thread end while a module is dropped.
static BLOCKS: Mutex<Option<HashMap<usize, Block>>> = Mutex::new(None);

struct Block {
    address: usize,
    layout: Layout,
    key: system::Key,
    owner: system::Owner,
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it was allocated so, and its thread or its module is gone.
        unsafe { dealloc(std::ptr::with_exposed_provenance_mut(self.address), self.layout) };
    }
}

fn blocks() -> MutexGuard<'static, Option<HashMap<usize, Block>>> {
    BLOCKS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ThreadLocals {
    /// `template` is the address of what each copy starts as, and must stay readable.
    pub(crate) fn new(
        template: usize,
        size: u64,
        alignment: u64,
        imports: Vec<(usize, Vec<u8>)>,
        libraries: Arc<[Library]>,
    ) -> Lowered<Self> {
        let layout = Layout::from_size_align(size as usize, alignment as usize).map_err(|error| error.to_string())?;
        Ok(Self {
            template,
            layout,
            imports,
            libraries,
            key: system::new_key().ok_or("too many modules have thread-local variables")?,
        })
    }

    pub(super) fn block(&self) -> usize {
        match system::get(self.key) {
            0 => self.new_block(),
            address => address,
        }
    }

    #[cold]
    fn new_block(&self) -> usize {
        // SAFETY: the layout is not empty, the template has its size, and each import has a word in it.
        let address = unsafe {
            let block = alloc(self.layout);
            if block.is_null() {
                handle_alloc_error(self.layout);
            }
            block.copy_from_nonoverlapping(std::ptr::with_exposed_provenance(self.template), self.layout.size());
            for (offset, name) in &self.imports {
                block
                    .add(*offset)
                    .cast::<usize>()
                    .write(find_in(&*self.libraries, name).or_else(|| find_in_system(name)).unwrap_or(0));
            }
            block.expose_provenance()
        };
        let mut blocks = blocks();
        let blocks = blocks.get_or_insert_default();
        system::drop_orphans(blocks);
        blocks.insert(address, Block { address, layout: self.layout, key: self.key, owner: system::Owner::current() });
        system::set(self.key, address);
        address
    }
}

impl Drop for ThreadLocals {
    fn drop(&mut self) {
        blocks().iter_mut().for_each(|blocks| blocks.retain(|_, block| block.key != self.key));
        system::delete(self.key);
    }
}

/// A key's destructor frees the copy, in the last of the rounds in which the system calls such destructors.
#[cfg(unix)]
mod system {
    use super::{Block, HashMap, blocks};

    const ROUNDS: u32 = 4;

    pub(super) type Key = libc::pthread_key_t;

    pub(super) struct Owner {
        thread: usize,
        rounds: u32,
    }

    impl Owner {
        pub(super) fn current() -> Self {
            // SAFETY: it has no conditions.
            Self { thread: unsafe { libc::pthread_self() } as usize, rounds: 0 }
        }
    }

    extern "C" fn end_round(address: *mut libc::c_void) {
        let (mut blocks, address) = (blocks(), address.addr());
        let blocks = blocks.get_or_insert_default();
        // Its module may just have been dropped, and the address given to another thread.
        let Some(block) = blocks.get_mut(&address).filter(|block| block.owner.thread == Owner::current().thread) else {
            return;
        };
        block.owner.rounds += 1;
        if block.owner.rounds < ROUNDS { set(block.key, address) } else { drop(blocks.remove(&address)) }
    }

    pub(super) fn drop_orphans(_: &mut HashMap<usize, Block>) {}

    pub(super) fn new_key() -> Option<Key> {
        let mut key = 0;
        // SAFETY: the pointer is valid.
        (unsafe { libc::pthread_key_create(&raw mut key, Some(end_round)) } == 0).then_some(key)
    }

    pub(super) fn get(key: Key) -> usize {
        // SAFETY: the key is alive.
        unsafe { libc::pthread_getspecific(key) }.addr()
    }

    pub(super) fn set(key: Key, address: usize) {
        // SAFETY: the key is alive.
        unsafe { libc::pthread_setspecific(key, std::ptr::without_provenance(address)) };
    }

    pub(super) fn delete(key: Key) {
        // SAFETY: the key is alive, and is not used again.
        unsafe { libc::pthread_key_delete(key) };
    }
}

/// Nothing is sure to run last in a thread, so the next thread that makes a copy frees those of threads that have ended.
#[cfg(windows)]
mod system {
    use std::os::windows::io::{AsRawHandle, BorrowedHandle, OwnedHandle, RawHandle};

    use super::{Block, HashMap};

    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn TlsAlloc() -> Key;
        pub(super) safe fn TlsGetValue(key: Key) -> usize;
        safe fn TlsSetValue(key: Key, value: usize) -> i32;
        safe fn TlsFree(key: Key) -> i32;
        safe fn GetCurrentThread() -> RawHandle;
        safe fn GetLastError() -> u32;
        safe fn SetLastError(error: u32);
        fn WaitForSingleObject(handle: RawHandle, milliseconds: u32) -> u32;
    }

    pub(super) type Key = u32;

    pub(super) struct Owner(Option<OwnedHandle>);

    impl Owner {
        pub(super) fn current() -> Self {
            // SAFETY: this handle is always valid.
            Self(unsafe { BorrowedHandle::borrow_raw(GetCurrentThread()) }.try_clone_to_owned().ok())
        }
    }

    pub(super) fn drop_orphans(blocks: &mut HashMap<usize, Block>) {
        // SAFETY: the handle is open.
        let has_ended = |thread: &OwnedHandle| unsafe { WaitForSingleObject(thread.as_raw_handle(), 0) } == 0;
        blocks.retain(|_, block| !block.owner.0.as_ref().is_some_and(has_ended));
    }

    pub(super) fn new_key() -> Option<Key> {
        Some(TlsAlloc()).filter(|&key| key != Key::MAX)
    }

    pub(super) fn get(key: Key) -> usize {
        // Reading a variable must not clear the program's last error.
        let (error, address) = (GetLastError(), TlsGetValue(key));
        SetLastError(error);
        address
    }

    pub(super) fn set(key: Key, address: usize) {
        TlsSetValue(key, address);
    }

    pub(super) fn delete(key: Key) {
        TlsFree(key);
    }
}
