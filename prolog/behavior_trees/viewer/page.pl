:- module(bt_viewer_page,
          [ viewer_page/3,              % +Recording, +Live, -Html
            recording_json/5,           % +Id, +Shape, +Keys, +Ticks, -Json
            json_text/2                 % +Json, -Text
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(base64), [base64/2]).
:- use_module(library(filesex), [directory_member/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(library(sgml), [xml_quote_cdata/3]).
:- use_module(library(sha), [sha_hash/3]).
:- if(exists_source(library(json))).
:- use_module(library(json), [json_write/3]).
:- else.
:- use_module(library(http/json), [json_write/3]).
:- endif.
:- use_module('../draw/palette', [paint/4]).
:- use_module('../draw/text', [name_text/2, value_text/2]).
:- use_module('../trace/shape', [shape_name/2]).
:- use_module(batch, [batch_json/3]).
:- use_module(flow, [nodes_json/2]).

/** <module> The viewer's page, put together from the files in page/

Its content security policy lets the page run its own script and nothing else, and fetch nothing
but ticks from the server that it came from.
*/

scripts([dom, tick, state, trace, view, search, live, layout, camera, tree, timeline, rows,
         node_panel, state_panels, tick_panel, profile_panel, controls, viewer, main]).

%!  recording_json(+Id:atom, +Shape, +Keys:list, +Ticks:list, -Json) is det.
%
%   Json is a tree, the Keys that it is known to declare, and its Ticks. The variables of Shape have
%   been given names.

recording_json(Id, Shape, Keys, Ticks,
               json([id=Id, name=Name, nodes=Nodes, keys=KeyTexts, batches=[Batch]])) :-
    shape_name(Shape, Term),
    name_text(Term, Name),
    nodes_json(Shape, Nodes),
    maplist(value_text, Keys, KeyTexts),
    batch_json(Shape, Ticks, Batch).

%!  viewer_page(+Recording, +Live:boolean, -Html:string) is det.
%
%   Recording is from recording_json/5. A live page asks its server for more.

viewer_page(Recording, Live, Html) :-
    Recording = json(Fields),
    memberchk(name=Name, Fields),
    xml_quote_cdata(Name, Title, unicode),
    findall(Paint=json([line=Line, sign=Sign]), paint(Paint, _, Line, Sign), Palette),
    json_text(json([live= @(Live), palette=json(Palette), recordings=[Recording]]), Data),
    style(Style),
    script(Script),
    page_file('body.html', Body),
    maplist(digest, [Style, Script], [StyleDigest, ScriptDigest]),
    ( Live == true -> Server = self ; Server = none ),
    format(string(Html),
           '<!DOCTYPE html>~n<html lang="en">~n<meta charset="utf-8">~n\c
            <meta http-equiv="Content-Security-Policy" content="default-src \'none\'; \c
              style-src \'sha256-~w\'; script-src \'sha256-~w\'; connect-src \'~w\'; \c
              img-src data:">~n\c
            <meta name="viewport" content="width=device-width, initial-scale=1">~n\c
            <link rel="icon" href="data:,">~n<title>~w</title>~n<style>~w</style>~n~w\c
            <script type="application/json" id="data">~w</script>~n\c
            <script>~w</script>~n</html>~n',
           [StyleDigest, ScriptDigest, Server, Title, Style, Body, Data, Script]).

%!  json_text(+Json, -Text:string) is det.
%
%   Text has no `<`, so nothing in it can end the element that holds it.

json_text(Json, Text) :-
    with_output_to(string(Raw), json_write(current_output, Json, [width(0)])),
    split_string(Raw, "<", "", [First|Parts]),
    with_output_to(string(Text),
                   ( write(First),
                     forall(member(Part, Parts), format("\\u003c~w", [Part]))
                   )).

style(Style) :-
    page_file('style.css', Rules),
    with_output_to(string(Style),
                   ( write(Rules),
                     forall(paint(Paint, Fill, Line, _),
                            format('[data-paint=~w] { --fill: ~w; --line: ~w; }~n',
                                   [Paint, Fill, Line]))
                   )).

script(Script) :-
    scripts(Names),
    findall(Text,
            ( member(Name, Names), file_name_extension(Name, js, File), page_file(File, Text) ),
            Texts),
    atomic_list_concat(['\'use strict\';'|Texts], '\n', Script).

% The files are read when this one is compiled, so that a saved state has them.
term_expansion(page_files, Clauses) :-
    prolog_load_context(source, Here),
    file_name_extension(Directory, _, Here),
    findall(page_file(Name, Text),
            ( directory_member(Directory, File, [extensions([css, html, js])]),
              file_base_name(File, Name),
              read_file_to_string(File, Text, [encoding(utf8)])
            ),
            Clauses).

page_files.

digest(Text, Digest) :-
    sha_hash(Text, Bytes, [algorithm(sha256), encoding(utf8)]),
    atom_codes(Raw, Bytes),
    base64(Raw, Digest).
