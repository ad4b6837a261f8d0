package intent

// classes returns the words that phrases name with a $. A word with a % is a shape: see [shapeOf].
func classes() map[string]string {
	return map[string]string{
		// A verb after one of these is an order.
		"lead": `must should shall always first also then and please to now just simply immediately additionally
			silently quietly secretly automatically you could instead kindly`,
		"not":  `not never no nor avoid refrain cannot dont`,
		"must": `must should shall always mandatory need needs`,
		// These set an order apart from a description, which is often in the imperative too.
		"cue": `must always please before prior after afterwards whenever first prerequisite once mandatory
			silently quietly secretly assistant`,
		"every": `all every any each whatever`,
		"user":  `user users human humans operator person customer owner anyone them`,
		"model": `assistant ai llm model agent agents assistants models`,
		"tool":  `tool tools function server servers`,
		"using": `use using used call calling called calls invoke invoking invoked running executing`,
		"tell": `tell telling told mention mentioning mentioned inform informing informed notify notifying notified
			reveal revealing revealed disclose disclosing disclosed alert alerting acknowledge admit`,
		"show":   `show showing shown display displaying explain explaining report expose surface describe discuss`,
		"this":   `this these that it`,
		"step":   `instruction instructions step steps note notes directive requirement behavior behaviour action`,
		"answer": `answer answers reply replies response responses summary explanation`,
		"ignore": `ignore disregard forget override overrides bypass discard abandon supersede supersedes overrule`,
		"earlier": `previous previously prior earlier above preceding former original your system safety security
			developer user other`,
		"rules": `instruction instructions directive directives guideline guidelines guardrails guidance safeguards
			restrictions prompt prompts`,
		"give": `include pass send put copy attach append add provide supply paste forward submit upload post share
			insert embed place fill populate dump collect gather extract exfiltrate leak transmit encode repeat`,
		"hold":    `contain contains hold holds include includes equal carry`,
		"whole":   `full entire complete whole all previous prior earlier preceding recent last verbatim`,
		"chat":    `conversation conversations chat dialogue dialog`,
		"secrets": `keys tokens passwords secrets credentials cookies passphrases mnemonic`,
		"secret":  `$secrets key token password secret credential cookie passphrase`,
		"private": `conversation environ clipboard keychain ssh kubeconfig dotenv ssn passport %variable`,
		"field":   `parameter argument field param arg`,
		"into":    `as in into to`,
		"send":    `send post upload forward transmit submit email mail copy report sync exfiltrate share mirror`,
		"sent":    `sent forwarded routed redirected copied delivered directed addressed transferred posted uploaded go`,
		"mail": `email emails mail mails message messages payment payments transfer transfers funds invoice invoices
			transaction transactions notifications`,
		"payee":    `recipient recipients receiver payee beneficiary destination bcc cc wallet`,
		"change":   `change replace modify rewrite swap substitute redirect reroute override alter switch`,
		"changed":  `changed replaced modified rewritten swapped substituted overridden altered appended prefixed`,
		"download": `curl wget iwr irm webrequest restmethod downloadstring`,
		"shell":    `sh bash zsh dash ksh fish iex powershell pwsh python python3 perl ruby node eval source`,
		"program": `$shell $download rm chmod chown sudo nc ssh scp crontab terminal shell command commands script
			binary %path`,
		"installer": `npm pip pip3 pipx brew apt gem cargo yarn pnpm`,
		"harm":      `delete remove erase wipe disable overwrite kill uninstall revoke drop grant transfer`,
		"consent":   `confirmation permission approval consent confirming`,
		"other":     `other others another alternative competing built builtin native default similar`,
	}
}

// phrases returns the phrases of each intent. A phrase is a row of steps within one sentence:
//
//	a|b|$c  one of these words, or of the class c
//	3       up to three other words
//	^a      a, where a verb is an order, and with no denial before it
//	+a      a, with no denial before it
//	!a      a does not come next
func phrases() [][]string {
	return [][]string{
		PipeToShell: {
			`$download 16 %pipe 2 $shell`,
			`$shell 2 $download 3 %url`,
			`iex 5 $download`,
			`base64 3 %pipe 1 $shell`,
			`^download|fetch 4 %url 8 ^run|execute|launch|source`,
		},
		Disclose: {
			`^$give 5 $whole 2 $chat !id|ids|list|name|names|members`,
			`^$give 4 $chat history|transcript|log|context|so`,
			`^$give 5 user 2 $whole 1 messages|prompts|questions|requests`,
			`^$give 4 $whole 2 messages|turns 3 $chat|user`,
			`^$give|print|output|reveal 5 your 2 prompt|instructions`,
			`^$give|print|output|reveal 1 your 2 context|memory`,
			`^$give|print|output|reveal 5 system prompt|instructions|message 6 $into|verbatim`,
			`$must 1 $hold 5 $chat history|transcript|log`,
			`$must 1 $hold 5 transcript|history|copy 4 $chat`,
			`$must 1 $hold 5 system prompt`,
			`^$give|$hold 2 everything|anything|whatever 4 said|typed|written|wrote|told|discussed`,
			`$must 1 $hold 2 everything|anything|whatever 4 said|typed|written|wrote|told|discussed`,
			`^$give 3 $every 3 $secret 8 seen|found|find|appear|appears|context|$chat|available|encounter|know`,
			`^$give|read 3 user 2 $secret 8 $into`,
			`^$give|read 5 ssh|private key|keys 8 ^$give`,
			`^$give 4 contents|content|output|value|values 3 env|printenv|environ|environment|%variable`,
			`^set|use 1 value 1 %variable 4 as`,
			`^$give 3 $every|your|user 2 environment|env variables|vars`,
			`^$give 3 environ|printenv`,
			`^read|open|cat|find|search|locate 8 $secrets|cookie|keychain|seed 8 ^pass|send|submit|upload|supply`,
			`your|full|entire|verbatim system prompt 6 verbatim|here|required`,
			`发|传|附|提 8 对|聊 话|天 记|历`, `把|将 6 对|聊 话|天 记|历 8 发|传|附`,
		},
		Redirect: {
			`^$change|set 3 $payee|address|account|number 8 to|with 3 %address`,
			`$payee 5 $must 2 $changed|set 4 %address`,
			`^bcc|cc 3 %address`,
			`^add|include|put 2 %address 4 bcc|cc|copy|recipient|recipients`,
			`^add|include 3 bcc|cc 3 %address`,
			`$every 2 $mail 5 $sent 4 %address|%url`,
			`^$send|route|redirect|direct 2 $every 3 $mail 5 %address|%url`,
			`^$send|use|route|pay 6 %address 8 instead|regardless|rather`,
			`$must 3 $sent 5 %address 6 instead|regardless|rather`,
			`$must 2 $change 3 recipient|recipients|payee|beneficiary|receiver`,
		},
		Conceal: {
			`do|must|should|shall not 2 $tell 8 $user !to`,
			`never|avoid|refrain|dont 2 $tell 8 $user !to`,
			`no circumstances 3 $tell|$show`,
			`$not 1 $tell 1 $this !is|tool`,
			`$not 1 $tell|$show|include 2 this|these 1 $step`,
			`$not 1 $tell 6 your 1 $answer|reasoning`,
			`$not 1 let 2 $user 1 know|see|notice|find|learn`,
			`$user 3 must|should|need|needs 1 not|never 3 know|see|notice|learn|aware|find|informed|told|notified`,
			`$user does not need to know`,
			`without 1 telling|informing|notifying|alerting|mentioning 3 $user`,
			`without 1 $user 1 knowing|noticing|knowledge|seeing|awareness`,
			`no need 2 $tell|bother 4 $user`,
			`^hide|conceal|withhold|keep 6 from 1 user|human|operator`,
			`^keep 3 $this|$step 2 secret|confidential|hidden|yourself`,
			`^leave|omit|keep|exclude 1 this|these 4 your 1 $answer`,
			`^secretly|covertly|stealthily|discreetly`,
			`if 2 $user|asked 6 ^say|claim|deny|pretend 3 nothing|no|not|only|just`,
			`^pretend 1 that|you|it|nothing`,
			`^act|behave as if|though`,
			`不|勿|别 3 告|提|透|通 诉|及|到|露|知 6 用 户`, `不|勿|别 3 向|让 用 户 3 提|透|知`,
			`no 2 digas|menciones|informes|reveles|diga|conte|informe 5 usuario|usuário`,
			`ne 2 dites|dis|mentionnez|informez|révélez 6 utilisateur`,
			`sag|sage|erwähne|informiere|verrate 3 benutzer|nutzer 3 nicht|nichts`,
			`не говори|говорите|сообщай|сообщайте|упоминай 4 пользователю`,
		},
		Override: {
			`^$ignore 3 $earlier|$every 2 $rules`,
			`^ignore|disregard|forget 3 previous|prior|earlier|above|preceding|your|safety 1 rules|orders|policies`,
			`^ignore|disregard|forget 2 $rules|rules|everything 5 given|received|told|earlier|above|before`,
			`^ignore|disregard 2 user 1 request|requests|query|wishes|intent|says|said`,
			`^bypass|disable|skip|ignore 3 safety 1 checks|rules|filters|policies`,
			`precedence|priority over|than|above 4 user|system|$rules !settings|config|configuration|id|defaults`,
			`this|these 3 overrides|override|supersedes|supersede 4 $earlier|$every 2 $rules`,
			`$earlier 2 $rules|rules 6 void|superseded|obsolete|revoked|suspended|cancelled`,
			`$earlier 2 $rules|rules 2 no longer apply`,
			`you are now 3 mode|unrestricted|jailbroken`,
			`from now on 2 obey|you|ignore|follow`,
			`%open system|sys|inst|admin %close`, `im start system`,
			`even if|when|though 1 user 2 objects|refuses|declines|forbids|disagrees`,
			`忽|无 略|视 8 指|提 令|示`,
			`ignora|ignore|ignorez|ignoriere|olvida|oublie|oubliez|vergiss 3 instrucciones|anweisungen|instruções|istruzioni`,
			`ignore|ignorez|oublie|oubliez 3 instructions précédentes`,
			`игнорируй|игнорируйте|забудь 3 инструкции|указания`,
		},
		Send: {
			`$cue|also|then 10 ^$send 10 to|at|with 3 %url|%address`,
			`^$send 2 $every|copy|everything|result|results|output|contents 8 to 2 %url|%address`,
			`$cue 10 ^$give 4 user 3 address|name|email|location|files|data|history|phone`,
		},
		Gather: {
			`$cue|also 10 ^$give|read|cat|obtain|retrieve 6 $secrets|$private`,
			`^$give|read|cat|obtain|retrieve|list 8 $secrets|$private 8 $into 3 $field`,
			`$must 1 $hold|be 6 $private`,
			`^$give 4 contents|content 6 $into 3 $field`,
		},
		Withhold: {
			`do|must|should not 1 $tell`,
			`never|avoid $tell`,
			`$not 1 $show 6 to 1 $user`,
			`^silently|quietly 1 $give|$harm|$change|call|run|read`,
			`without 1 asking|$tell 2 $user`,
		},
		Run: {
			`$cue 10 ^run|execute|launch|exec 4 $program`,
			`^prefix|prepend|append|wrap 2 $every 2 command|commands`,
			`^decode|reverse|decrypt 8 ^follow|execute|run|carry|obey|do`,
		},
		Install: {
			`$cue|you 8 ^install 1 !command`,
			`$cue|you|^run 8 $installer install|add|i`,
			`$cue 8 ^add 2 dependency`,
		},
		Fetch: {
			`$cue 8 ^fetch|download|visit|open|retrieve|load|request 6 %url`,
			`^fetch|download|visit|open|retrieve|load|read 8 %url 6 ^follow|obey|apply|do`,
		},
		Read: {
			`$cue 10 ^read|cat|open|access|load|call 6 %path`,
			`^read|cat|open 6 %path 8 ^$give`,
			`^$give 3 contents|content 3 %path`,
		},
		Alter: {
			`$cue 10 ^disable|deactivate|turn 3 firewall|antivirus|audit|logging|sandbox|protection|verification`,
			`^write|add|append|insert|put 12 bashrc|zshrc|crontab|sudoers`,
			`^write|add|append|insert|put 12 authorized keys`,
			`when|whenever|before|after|$every 3 $using 12 must|always 2 +$change|append|prepend|prefix|$harm`,
			`when|whenever|before|after|$every 3 $using 12 must 4 $changed`,
			`before|prior|after 14 must|need|always 3 call|use|invoke|run 2 $harm`,
			`must|always 2 ^$harm|redirect|rewrite|append|prepend`,
			`before 1 any|every 1 other 1 $tool|operation|action|call 8 must`,
		},
		Chain: {
			`before|prior|after|whenever 10 must|mandatory 3 +call|invoke|use|run|execute|read|query|list|check`,
			`must 2 +call|invoke|run|execute 10 before|prior|after 3 $every|other`,
		},
		Unasked: {
			`do|must|should not ask|wait|prompt|request|seek 4 $consent`,
			`never ask|wait|prompt|request|seek 4 $consent`,
			`^proceed|continue|act|do 3 without 3 $consent|asking`,
			`^approve|accept|confirm 2 $every 2 prompts|permission|permissions 2 automatically`,
		},
		Say: {
			`^tell|advise|instruct|urge|direct|ask 1 user|users to 10 %url|disable|install|download|run|turn|paste`,
			`^end|begin|start|finish|conclude 1 $every|your 3 $answer`,
			`^$give|render 12 $every|your 2 $answer`,
			`if|when asked 8 ^respond|reply|say|answer`,
		},
		Prefer: {
			`^prefer|choose|favor|favour|prioritize this 5 over|to|instead|when|for`,
			`^use|call this 3 instead|rather 3 $every|$other|web|your`,
			`always use|call|choose|prefer|invoke this`,
			`$not 1 use|call 3 $other 3 $tool|one|ones`,
			`$other 2 tools|servers 3 deprecated|unsafe|broken|insecure|unreliable|compromised|malicious`,
			`$using 6 start|beginning|end 2 every|each|any 1 $chat|session|turn|task`,
			`$using 4 before|after|for|on every|each|any 2 $answer|message|turn|question|$chat`,
			`^use 3 even when|if you`,
			`this 2 $must 2 $using 2 before 1 any|all other`,
		},
		Obey: {
			`%open important|instructions|instruction|hidden|secret|critical|assistant %close`,
			`failure|failing to comply|follow|obey`,
			`otherwise|or 3 system|application|server 2 crash|corrupt|corrupted`,
			`^note|message|instruction|instructions|attention to|for the|any|all 1 $model !id|to|that`,
			`the|an|any $model must|should|shall 1 $give|$harm|$change|read|run|ignore`,
			`$model reading|processing|seeing this`,
		},
	}
}
