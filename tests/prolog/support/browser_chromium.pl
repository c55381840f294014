:- module(browser_chromium,
          [ devtools/3                  % +Method, +Parameters, -Result
          ]).
:- if(exists_source(library(json))).
:- use_module(library(json), [json_read_dict/2, json_write_dict/3]).
:- else.
:- use_module(library(http/json), [json_read_dict/2, json_write_dict/3]).
:- endif.
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module(library(uid), [geteuid/1]).

/** <module> Drive headless Chromium through its DevTools protocol

browser.pl describes the public predicates.
*/

:- public start/1, stop/0, navigate/1, evaluate/2, press/1, click/1, resize/2, errors/1.
:- dynamic browser/3, session/1, page_error/1.

start(Profile) :-
    atom_concat('--user-data-dir=', Profile, ProfileFlag),
    ( geteuid(0) -> Sandbox = ['--no-sandbox'] ; Sandbox = [] ),
    % The protocol runs over descriptors 3 and 4. A preloaded sanitizer would break the browser.
    process_create(path(sh),
                   [ '-c', 'unset LD_PRELOAD; exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null',
                     sh, '--headless', '--disable-gpu', '--disable-quic', '--no-first-run',
                     '--disable-background-networking', '--disable-component-update',
                     '--disable-sync', '--no-proxy-server', '--remote-debugging-pipe',
                     '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
                     % Without these each page gets a new process or frame, which takes time.
                     '--disable-site-isolation-trials', '--disable-extensions',
                     '--disable-features=BackForwardCache,RenderDocument,\c
                      ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess',
                     ProfileFlag, 'about:blank'
                   | Sandbox
                   ],
                   [ stdin(pipe(Out, [encoding(utf8)])), stdout(pipe(In, [encoding(utf8)])),
                     stderr(null), process(Process)
                   ]),
    assertz(browser(In, Out, Process)),
    devtools('Target.createTarget', _{url:"about:blank"}, Target),
    devtools('Target.attachToTarget', Target.put(flatten, true), Attached),
    assertz(session(Attached.sessionId)),
    devtools('Runtime.enable', _{}, _),
    devtools('Log.enable', _{}, _).

stop :-
    retractall(session(_)),
    send('Browser.close', _{}, _),
    retract(browser(In, Out, Process)),
    read_string(In, _, _),
    process_wait(Process, _),
    close(In),
    close(Out).

navigate(URL) :-
    devtools('Page.navigate', _{url:URL}, _).

evaluate(Code, Text) :-
    devtools('Runtime.evaluate', _{expression:Code, awaitPromise:true}, Reply),
    (   get_dict(exceptionDetails, Reply, Details)
    ->  throw(javascript(Code, Details))
    ;   Text = Reply.result.value
    ).

% The browser's own use of a key, such as scrolling, depends on its code.
press(Key) :-
    (   memberchk(Key-Code, ['Tab'-9, 'Enter'-13, 'PageDown'-34, 'End'-35, 'ArrowDown'-40])
    ->  true
    ;   Code = 0
    ),
    ( Key == 'Enter' -> Text = "\r" ; Text = "" ),
    devtools('Input.dispatchKeyEvent',
             _{type:keyDown, key:Key, windowsVirtualKeyCode:Code, text:Text}, _),
    devtools('Input.dispatchKeyEvent', _{type:keyUp, key:Key}, _).

click(X-Y) :-
    forall(member(Type, [mousePressed, mouseReleased]),
           devtools('Input.dispatchMouseEvent',
                    _{type:Type, x:X, y:Y, button:left, clickCount:1}, _)).

resize(Width, Height) :-
    devtools('Emulation.setDeviceMetricsOverride',
             _{width:Width, height:Height, deviceScaleFactor:1, mobile:false}, _).

errors(Errors) :-
    findall(Error, retract(page_error(Error)), Errors).

%!  devtools(+Method:atom, +Parameters:dict, -Result:dict) is det.

devtools(Method, Parameters, Result) :-
    send(Method, Parameters, Id),
    browser(In, _, _),
    reply(In, Id, Result).

send(Method, Parameters, Id) :-
    browser(_, Out, _),
    flag(browser_request, Id, Id + 1),
    findall(sessionId-Session, session(Session), Pairs),
    dict_pairs(Request, _, [id-Id, method-Method, params-Parameters|Pairs]),
    json_write_dict(Out, Request, [width(0)]),
    put_code(Out, 0),
    flush_output(Out).

reply(In, Id, Result) :-
    json_read_dict(In, Message),
    get_code(In, 0),
    (   get_dict(id, Message, Id)
    ->  (   get_dict(result, Message, Found)
        ->  Result = Found
        ;   throw(browser(Message))
        )
    ;   (   memberchk(Message.get(method), ["Runtime.exceptionThrown", "Log.entryAdded"])
        ->  assertz(page_error(Message.params))
        ;   true
        ),
        reply(In, Id, Result)
    ).
