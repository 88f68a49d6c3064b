time: 2026-10-21T21:00:00+02:00
messages:
  - user: |
      why
      ```
      error[E0502]: cannot borrow `v` as mutable because it is also borrowed as immutable
      ```
      let first = &v[0]; v.push(4); println!("{first}");
  - assistant: |
      A push may reallocate, leaving `first` dangling. A shared borrow must end before a mutable one begins.
  - user: |
      so i should always clone?
  - assistant: |
      No. For an integer, copy it: `let first = v[0];`
  - user: |
      the book says "references must always be valid". ok makes sense now. give me an exercise, no hints
  - assistant: |
      Write a function that appends a vector's largest element to that vector.
  - user: |
      ok brb
memories: []
