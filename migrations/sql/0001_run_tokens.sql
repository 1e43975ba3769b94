ALTER TABLE `runs` ADD `token_hash` text;--> statement-breakpoint
CREATE UNIQUE INDEX `runs_by_token` ON `runs` (`token_hash`) WHERE token_hash is not null;