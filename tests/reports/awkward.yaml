# Names that a shell, gnuplot, a browser or a terminal would act on, were they not kept as text.
name: "<script>document.title='run'</script> `touch ran` \"锁\" | *a* &amp;"
description: "</p><img src=x onerror=\"document.title='run'\"> \e[31m"
duration: 60s
lock: {use: set-nx}
clients:
  - {name: "a'\"`touch ran`<b>&$1_^{x}\\n@客户", locks: ["</svg>'; system('touch ran') #订单"], work: 12s, rounds: 1}
  - {name: "EOD Txt0 %s %n ]]>", locks: ["</svg>'; system('touch ran') #订单"], start: 1s, rounds: 1}
faults: [{do: pause, target: holder, when: before write, for: 40s}]
expect: {tolerates: [silent-loss]}
