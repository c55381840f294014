:- module(bt_core_library_path,
          [ foreign_module/2            % +Name, -Spec
          ]).
:- use_module(library(filesex), [directory_file_path/3]).

/** <module> Find the compiled modules

The modules are looked up beside this source, so that a checkout works without being attached and
never loads the module of an installed copy.
*/

%!  foreign_module(+Name:atom, -Spec:compound) is det.
%
%   Spec is what use_foreign_library/1 takes to load the compiled module Name. It is in
%   `lib/<arch>/`, or in the directory that the environment variable `BT_MODULE_DIR` names.
%
%   qsave_program/2 can only save a module that was loaded as foreign(Name), so that directory is
%   put first on the `foreign` search path.
%
%   @error existence_error(foreign_module, Name) if it has not been built.

foreign_module(Name, foreign(Name)) :-
    module_directory(Directory),
    current_prolog_flag(shared_object_extension, Extension),
    file_name_extension(Name, Extension, File),
    directory_file_path(Directory, File, Path),
    (   exists_file(Path)
    ->  search_first(Directory)
    ;   pack_directory(Pack),
        throw(error(existence_error(foreign_module, Name), bt_not_built(Path, Pack)))
    ).

search_first(Directory) :-
    (   once(user:file_search_path(foreign, First)),
        First == Directory
    ->  true
    ;   asserta(user:file_search_path(foreign, Directory))
    ).

module_directory(Directory) :-
    getenv('BT_MODULE_DIR', Given),
    !,
    absolute_file_name(Given, Directory).
module_directory(Directory) :-
    pack_directory(Pack),
    current_prolog_flag(arch, Arch),
    atomic_list_concat([Pack, lib, Arch], /, Directory).

pack_directory(Pack) :-
    module_property(bt_core_library_path, file(Here)),
    absolute_file_name('../../..', Pack, [relative_to(Here), file_type(directory)]).

:- multifile prolog:message//1.

prolog:message(error(existence_error(foreign_module, _), Context)) -->
    { nonvar(Context), Context = bt_not_built(Path, Pack) },
    [ 'The behavior_trees pack is not built: there is no ~w'-[Path], nl,
      'To build it, run this in ~w:'-[Pack], nl,
      '    cmake -B build && cmake --build build'
    ].
